// The part of Soufflé's Datalog that hfc runs.
parser grammar SouffleParser;
options { tokenVocab = SouffleLexer; }

item: declaration | typeDeclaration | directive | component | instance | overriding | pragma
    | inclusion | ONCE | clause;

declaration: DECL name (',' name)* '(' fields ')' QUALIFIER*;
fields: (field (',' field)*)?;
field: IDENTIFIER ':' name;
typeDeclaration: OLD_TYPE name
               | TYPE name ('<:' bases+=name
                           | '=' ('[' fields ']' | branch ('|' branch)* | bases+=name ('|' bases+=name)*))?;
branch: IDENTIFIER '{' fields '}';
directive: DIRECTIVE name (',' name)* ('(' (option (',' option)*)? ')')?;
option: IDENTIFIER '=' value=(STRING | IDENTIFIER | NUMBER | TRUTH);
component: COMP componentType ((':' | ',') componentType)* '{' item* '}';
componentType: IDENTIFIER ('<' name (',' name)* '>')?;
instance: INIT IDENTIFIER '=' componentType;
overriding: OVERRIDE IDENTIFIER;
pragma: PRAGMA STRING STRING?;
inclusion: INCLUDE STRING;

clause: atom ((',' atom)* | subsumes='<=' atom) (':-' disjunction)? '.' plan?;
plan: PLAN order (',' order)*;
order: NUMBER ':' '(' (NUMBER (',' NUMBER)*)? ')';
disjunction: conjunction (';' conjunction)*;
conjunction: literal (',' literal)*;
literal: '!' literal
       | atom
       | TEST '(' term ',' term ')'
       | TRUTH
       | term comparison=('=' | '!=' | '<' | '<=' | '>' | '>=') term
       | '(' disjunction ')';
atom: name '(' terms ')';
terms: (term (',' term)*)?;

term: primary
    | <assoc=right> term op='^' term
    | op=('-' | COMPLEMENT) term
    | term op=('*' | '/' | '%') term
    | term op=('+' | '-') term
    | term op=SHIFT term
    | term op='band' term
    | term op='bxor' term
    | term op='bor' term
    | term op='land' term
    | term op='lxor' term
    | term op='lor' term;
primary: IDENTIFIER | '_' | NUMBER | ADDRESS | FLOAT | STRING | 'nil'
       | '[' terms ']'
       | '$' (name ('(' terms ')')?)?
       | '(' term ')'
       | 'as' '(' term ',' name ')'
       | aggregate
       | (FUNCTOR | EXTREME) '(' terms ')';
aggregate: ('count' | (EXTREME | SUMMARY) term) ':' (atom | '{' disjunction '}');

name: IDENTIFIER ('.' IDENTIFIER)*;
