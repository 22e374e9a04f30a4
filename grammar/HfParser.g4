// The syntax of .hf. Nearly every choice is made on one or two tokens, which keeps parsing linear;
// for the same reason a chain of operators is flat here, and gets its precedence in the AST.
parser grammar HfParser;
options { tokenVocab = HfLexer; }

file: item* EOF;

// Items.

item: attribute* 'pub'?
      ( inputItem | outputItem | constItem | structItem | enumItem | aliasItem | functionItem
      | flowItem | partItem | useItem | externItem | tableItem | viewItem | relationItem
      | ruleItem | networkItem | checkItem | latticeItem | pipeline );
attribute: '#' '[' name ('(' (STRING | setting (',' setting)* ','?)? ')')? ']';
setting: label ('=' STRING)?;

inputItem: 'input' name ':' type ';';
outputItem: 'output' name (':' type)? ';';
constItem: ('const' | 'param') name (':' type)? '=' expr ';';
structItem: 'struct' name generics? (fields | types? ';');
enumItem: 'enum' name generics? '{' (variant (',' variant)* ','?)? '}';
variant: attribute* name (types | fields)?;
fields: '{' (field (',' field)* ','?)? '}';
field: attribute* 'pub'? label ':' type;
aliasItem: 'type' name generics? '=' type ';';
latticeItem: 'lattice' name '(' type ')' '=' expr ';';
functionItem: 'aggregate'? signature block;
signature: 'fn' name generics? parameters ('->' type)?;
parameters: '(' (parameter (',' parameter)* ','?)? ')';
parameter: singlePattern (':' type)?;
generics: '<' generic (',' generic)* ','? '>';
generic: LIFETIME | name (':' bounds)?;
flowItem: 'flow' name generics? parameters ins=ports? ('->' outs=ports)? '{' item* '}';
ports: '[' (parameter (',' parameter)* ','?)? ']';
partItem: 'part' name ('[' expr ']')? '{' item* '}';
networkItem: 'network' name ':' type ';';
checkItem: 'check' '{' item* '}';
useItem: 'use' (STRING | name ('::' name)* ('::' ('*' | useList))?) ';';
useList: '{' name (',' name)* ','? '}';
externItem: 'extern' STRING '{' externFunction* '}';
externFunction: attribute* signature ';';

// Pipelines.

pipeline: (name '=' attribute*)? (query | ('(' query ')' | stage) link*) ';';
link: '->' attribute* stage;
stage: inPort=port? (path arguments? | group) outPort=port?;
group: '(' attribute* stage link* ')';
port: '[' (INTEGER | name) ']';

// Tables, views and queries.

tableItem: 'table' name (':' type | tableFields | '=' STRING) ';';
tableFields: '(' field (',' field)* ','? ')';
viewItem: 'view' name ('=' query)? ';';
query: 'from' source clause*;
source: (name | STRING) ('as' alias=name)?;
clause: 'where' expr
      | 'let' columns
      | ('left' | 'full' | 'semi' | 'anti' | 'asof')? 'join' source ('on' expr)?
      | 'select' 'distinct'? columns ('by' keys=columns)?
      | 'sort' 'by' sortKey (',' sortKey)*
      | 'limit' expr ('by' keys=columns)?;
// `name = value` is read as an assignment.
columns: expr (',' expr)*;
sortKey: expr ('asc' | 'desc')?;
// In a query, these keywords name columns. In a rule, `_` is an argument.
keywordColumn: 'const' | 'enum' | 'extern' | 'fn' | 'impl' | 'in' | 'pub' | 'ref' | 'struct' | 'type'
             | 'use' | '_';

// Rules. `:-` is two tokens, since `S{a:-1}` has them too. An atom is read as an expression.

relationItem: 'relation' name (tableFields | '(' ')') ';';
ruleItem: 'rule' name arguments (':' '-' premise (',' premise)*)? ';';
premise: ('let' pattern ('=' | 'in'))? expr;

// Types. References and bounds are accepted, and mean nothing.

type: ('&' | '&&') LIFETIME? 'mut'? type
    | name ('::' name)* typeArguments?
    | types
    | '[' type (';' expr)? ']'
    | '_'
    | 'impl' bounds
    | 'fn' types ('->' type)?;
types: '(' (type (',' type)* ','?)? ')';
typeArguments: '<' typeArgument (',' typeArgument)* ','? '>';
typeArgument: LIFETIME | INTEGER | type;
bounds: bound ('+' bound)*;
bound: LIFETIME | name (typeArguments | types ('->' type)?)?;

// Expressions come in three forms: any; one that does not start like a block, for where a
// statement starts; and one without struct literals, for where a block follows.

expr: closure | jump | operand operation*;
openExpr: closure | jump | openOperand operation*;
condition: conditionOperand conditionOperation*;

operand: prefix* (primary | structLiteral | blockLike) postfix*;
openOperand: prefix+ operand | (primary | structLiteral) postfix*;
conditionOperand: prefix* (primary | blockLike) postfix*;
operation: infix operand | cast;
conditionOperation: infix conditionOperand | cast;

cast: 'as' name ('::' typeArguments)?;
prefix: '-' | '!' | '*' | ('&' | '&&') 'mut'?;
infix: '+' | '-' | '*' | '&' | '|' | '&&' | '||' | '<' | '>' '>'? '='? | '=' | '..' | '..='
     | OTHER_OPERATOR;
postfix: member | TUPLE_INDEX | '?' | subscript;
member: '.' label (('::' typeArguments)? arguments)?;
subscript: '[' (from=expr '..'? | ('..' | '..=') to=expr?) ']';

primary: literal | macro | matches | path arguments? | arguments | list | keywordColumn
    | onlyItem;
onlyItem: '#' name;
literal: INTEGER | FLOAT | STRING | RAW_STRING | CHAR | 'true' | 'false';
path: name ('::' (name | typeArguments))*;
arguments: '(' (expr (',' expr)* ','?)? ')';
list: '[' (expr (';' expr | (',' expr)* ','?))? ']';
macro: IDENTIFIER '!' (arguments | list);
matches: 'matches' '!' '(' expr ',' pattern ('if' expr)? ','? ')';
structLiteral: path '{' (fieldValue (',' fieldValue)* (',' base?)? | base)? '}';
fieldValue: label (':' expr)?;
base: '..' expr?;
closure: 'move'? ('||' | '|' (parameter (',' parameter)* ','?)? '|') ('->' type block | expr);
jump: ('return' | 'break') expr? | 'continue';

blockLike: block | ifExpr | matchExpr | forExpr | whileExpr | loopExpr;
block: '{' statements (';' statements)* '}';
// What stands between two semicolons.
statements: (blockLike+ (chain | letStatement | openExpr)? | letStatement | openExpr)?;
chain: member postfix* operation*;
letStatement: 'let' pattern (':' type)? '=' expr ('else' block)?;
test: ('let' pattern '=')? condition;
ifExpr: 'if' test block ('else' (ifExpr | block))?;
matchExpr: 'match' condition '{' (arm (',' arm)* ','?)? '}';
arm: pattern ('if' expr)? '=>' (openExpr | blockLike (chain | arm)?);
forExpr: 'for' pattern 'in' condition block;
whileExpr: 'while' test block;
loopExpr: 'loop' block;

// Patterns.

pattern: '|'? singlePattern ('|' singlePattern)*;
singlePattern: '_'
             | ('&' | '&&') singlePattern
             | ('ref' 'mut'? | 'mut') name ('@' singlePattern)?
             | name '@' singlePattern
             | path (patterns | fieldPatterns)
             | patterns
             | from=patternValue (('..' | '..=') to=patternValue?)?
             | ('..' | '..=') to=patternValue?;
patternValue: '-'? literal | path;
patterns: '(' (pattern (',' pattern)* ','?)? ')';
fieldPatterns: '{' (fieldPattern (',' fieldPattern)* (',' '..'?)? | '..')? '}';
fieldPattern: label ':' pattern | 'ref'? 'mut'? name;

name: IDENTIFIER | 'aggregate' | 'anti' | 'asc' | 'asof' | 'by' | 'check' | 'desc' | 'distinct' | 'flow' | 'from'
    | 'full' | 'input' | 'join' | 'left' | 'limit' | 'matches' | 'on' | 'output' | 'param' | 'part'
    | 'lattice' | 'network' | 'relation' | 'rule' | 'select' | 'semi' | 'sort' | 'table' | 'view'
    | 'where';
// Any keyword may name a field.
label: name | 'as' | 'break' | 'const' | 'continue' | 'else' | 'enum' | 'extern' | 'false' | 'fn'
     | 'for' | 'if' | 'impl' | 'in' | 'let' | 'loop' | 'match' | 'move' | 'mut' | 'pub' | 'ref'
     | 'return' | 'struct' | 'true' | 'type' | 'use' | 'while';
