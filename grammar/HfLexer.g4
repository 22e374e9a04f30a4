// The tokens of .hf. `>>`, `>=` and `>>=` are adjacent tokens, since `>` also closes type arguments.
lexer grammar HfLexer;

AS: 'as'; BREAK: 'break'; CONST: 'const'; CONTINUE: 'continue'; ELSE: 'else'; ENUM: 'enum';
EXTERN: 'extern'; KW_FALSE: 'false'; FN: 'fn'; FOR: 'for'; IF: 'if'; IMPL: 'impl'; IN: 'in';
LET: 'let'; LOOP: 'loop'; MATCH: 'match'; MOVE: 'move'; MUT: 'mut'; PUB: 'pub'; REF: 'ref';
RETURN: 'return'; STRUCT: 'struct'; KW_TRUE: 'true'; TYPE: 'type'; USE: 'use'; WHILE: 'while';

// Keywords only where an item starts.
AGGREGATE: 'aggregate'; FLOW: 'flow'; INPUT: 'input'; OUTPUT: 'output'; PARAM: 'param'; PART: 'part';
CHECK: 'check'; LATTICE: 'lattice'; NETWORK: 'network'; RELATION: 'relation'; RULE: 'rule';
TABLE: 'table'; VIEW: 'view';

// Keywords only between the expressions of a query.
ANTI: 'anti'; ASC: 'asc'; ASOF: 'asof'; BY: 'by'; DESC: 'desc'; DISTINCT: 'distinct'; FROM: 'from';
FULL: 'full'; JOIN: 'join'; LEFT: 'left'; LIMIT: 'limit'; ON: 'on'; SELECT: 'select'; SEMI: 'semi';
SORT: 'sort'; WHERE: 'where';

// A name too; as a macro it takes a pattern.
MATCHES: 'matches';

UNDERSCORE: '_';
IDENTIFIER: 'r#'? WORD;

// A suffix is a type or a unit of time.
FLOAT: DIGITS ('.' DIGITS EXPONENT? | EXPONENT) SUFFIX;
INTEGER: [0-9] SUFFIX;
TUPLE_INDEX: '.' [0-9]+;
STRING: '"' ('\\' . | ~["\\])* '"';
RAW_STRING: 'r"' ~'"'* '"' | 'r#"' .*? '"#';
CHAR: '\'' ('\\' . ~['\n]* | ~['\\\n]) '\'';
LIFETIME: '\'' WORD;

OPEN_PAREN: '('; CLOSE_PAREN: ')'; OPEN_BRACKET: '['; CLOSE_BRACKET: ']';
OPEN_BRACE: '{'; CLOSE_BRACE: '}';
ARROW: '->'; FAT_ARROW: '=>'; PATH_SEPARATOR: '::'; COLON: ':'; SEMICOLON: ';'; COMMA: ',';
DOT: '.'; RANGE: '..'; RANGE_INCLUSIVE: '..='; HASH: '#'; AT: '@'; QUESTION: '?'; BANG: '!';
ASSIGN: '='; LESS: '<'; GREATER: '>'; PLUS: '+'; MINUS: '-'; STAR: '*'; AMPERSAND: '&'; BAR: '|';
AND: '&&'; OR: '||';
OTHER_OPERATOR: '/' | '%' | '^' | '<<' | '==' | '!=' | '<=' | ([-+*/%^&|] | '<<') '=';

SPACE: [ \t\r\n\f]+ -> skip;
LINE_COMMENT: '//' ~[\r\n]* -> channel(HIDDEN);
COMMENT_OPEN: '/*' -> channel(HIDDEN), pushMode(InComment);
UNKNOWN: .;

fragment WORD: [_\p{XID_Start}] [\p{XID_Continue}]*;
fragment DIGITS: [0-9] [0-9_]*;
fragment EXPONENT: [eE] [+-]? DIGITS;
fragment SUFFIX: [0-9a-zA-Z_]*;

// Block comments nest.
mode InComment;
NESTED_OPEN: '/*' -> type(COMMENT_OPEN), channel(HIDDEN), pushMode(InComment);
COMMENT_CLOSE: '*/' -> channel(HIDDEN), popMode;
COMMENT_TEXT: (~[*/]+ | .) -> channel(HIDDEN);
