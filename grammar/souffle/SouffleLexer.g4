// The tokens of Soufflé's Datalog, once the C preprocessor has run.
lexer grammar SouffleLexer;

// The space tells `.type` from the end of a name such as `graph.type_of`.
DECL: '.decl' BLANK; TYPE: '.type' BLANK; COMP: '.comp' BLANK; INIT: '.init' BLANK;
OVERRIDE: '.override' BLANK; PRAGMA: '.pragma' BLANK; PLAN: '.plan' BLANK;
INCLUDE: '.include' BLANK; ONCE: '.once' (BLANK | EOF);
OLD_TYPE: ('.number_type' | '.symbol_type') BLANK;
DIRECTIVE: ('.input' | '.output' | '.printsize') BLANK;
UNSUPPORTED: ('.functor' | '.lattice' | '.limitsize') BLANK | 'choice-domain' | 'autoinc' | '@'
           | 'recursive_iteration_cnt';

QUALIFIER: 'input' | 'output' | 'printsize' | 'overridable' | 'inline' | 'no_inline' | 'magic'
         | 'no_magic' | 'brie' | 'btree' | 'btree_delete' | 'eqrel';
FUNCTOR: 'cat' | 'ord' | 'strlen' | 'substr' | 'range' | 'to_number' | 'to_unsigned' | 'to_float'
       | 'to_string';
TEST: 'match' | 'contains';
EXTREME: 'min' | 'max';
SUMMARY: 'sum' | 'mean';
COUNT: 'count'; AS: 'as'; NIL: 'nil'; TRUTH: 'true' | 'false';
LOR: 'lor'; LXOR: 'lxor'; LAND: 'land'; BOR: 'bor'; BXOR: 'bxor'; BAND: 'band';
SHIFT: 'bshl' | 'bshr' | 'bshru'; COMPLEMENT: 'bnot' | 'lnot';

UNDERSCORE: '_';
IDENTIFIER: [_?a-zA-Z] [_?a-zA-Z0-9]*;
ADDRESS: [0-9]+ '.' [0-9]+ '.' [0-9]+ '.' [0-9]+;
FLOAT: [0-9]+ '.' [0-9]+;
NUMBER: ([0-9]+ | '0b' [01]+ | '0x' [0-9a-fA-F]+) 'u'?;
STRING: '"' ('\\' . | ~["\\])* '"';

OPEN_PAREN: '('; CLOSE_PAREN: ')'; OPEN_BRACKET: '['; CLOSE_BRACKET: ']';
OPEN_BRACE: '{'; CLOSE_BRACE: '}';
IF: ':-'; SUBTYPE: '<:'; COLON: ':'; SEMICOLON: ';'; COMMA: ','; DOT: '.'; BAR: '|'; BANG: '!';
DOLLAR: '$'; EQUAL: '='; LESS: '<'; GREATER: '>'; AT_MOST: '<='; AT_LEAST: '>='; UNEQUAL: '!=';
PLUS: '+'; MINUS: '-'; STAR: '*'; SLASH: '/'; PERCENT: '%'; CARET: '^';

SPACE: BLANK+ -> skip;
COMMENT: ('//' ~[\r\n]* | '/*' .*? '*/') -> skip;
UNKNOWN: .;

fragment BLANK: [ \t\r\n\f];
