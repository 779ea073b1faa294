(identifier) @name
(constant) @name @namespace.constant
(comment) @comment
[(string) (regex) (heredoc_body) (string_array) (symbol_array) (subshell) (simple_symbol)] @string
(call receiver: (_) @receiver method: (identifier) @member)
(scope_resolution scope: (_) @receiver name: (_) @member)
([(instance_variable) (class_variable)] @member @own (#set! words "(\\w+)"))
(hash_key_symbol) @key
(argument_list (pair key: (hash_key_symbol) @keyword))
(call method: (_) @receiver arguments: (argument_list (pair key: (hash_key_symbol) @keyword)))
; `f(a:)` is short for `f(a: a)`. What spells it out takes the place of the colon too.
([(pair key: (hash_key_symbol) @name @shorthand !value)
  (keyword_pattern key: (hash_key_symbol) @name @shorthand @definition.variable !value)]
 (#set! spelled "{key}: {name}") (#set! ends-with ":"))

; Scopes and definitions. A block sees the variables around it, and a method does not.
([(method name: (_) @title @outside) (singleton_method name: (_) @title @outside)] @scope.function (#set! hides))
([(class name: (_) @title @outside) (module name: (_) @title @outside)] @scope.class (#set! hides))
[(block) (do_block) (lambda)] @scope.block
[(method name: [(identifier) @definition.function (setter name: (_) @definition.function)])
 (singleton_method name: (identifier) @definition.function)]
[(class name: (constant) @definition.type) (module name: (constant) @definition.type)]
[(method_parameters (_) @definition.parameter) (block_parameters (_) @definition.parameter)
 (lambda_parameters (_) @definition.parameter)]
([(assignment left: (_) @definition.variable @from) (operator_assignment left: (identifier) @definition.variable @from)
  (for pattern: (_) @definition.variable @from) (exception_variable (_) @definition.variable @from)
  (in_clause pattern: (_) @definition.variable @from)]
 (#set! rule "assigns"))
(assignment left: (constant) @definition.variable)
([(assignment left: [(instance_variable) (class_variable)] @definition.field)
  (operator_assignment left: [(instance_variable) (class_variable)] @definition.field)]
 (#set! words "(\\w+)"))
((call method: (identifier) @_attr arguments: (argument_list (simple_symbol) @member @definition.field))
 (#match? @_attr "^attr_(reader|writer|accessor)$") (#set! words "(\\w+)"))
[(left_assignment_list (_) @part) (destructured_left_assignment (_) @part) (rest_assignment (_) @part)
 (destructured_parameter (_) @part) (array_pattern (identifier) @part) (hash_pattern (_) @part)
 (keyword_pattern value: (_) @part) (optional_parameter name: (_) @part) (keyword_parameter name: (_) @part)
 (splat_parameter name: (_) @part) (hash_splat_parameter name: (_) @part) (block_parameter name: (_) @part)]

; Types
(assignment left: (identifier) @valued right: (_) @value)
(call method: (_) @value) @result
(class name: (constant) @subtype superclass: (superclass (_) @base))

; Calls and signatures
(call method: (identifier) @call arguments: (_) @list)
[(splat_argument) (hash_splat_argument) (forward_argument)] @spread
[(block_argument) (block_parameter)] @ignored
[(method name: (identifier) @signature parameters: (_) @list) (singleton_method name: (identifier) @signature parameters: (_) @list)]
[(optional_parameter) (keyword_parameter value: (_))] @optional
[(splat_parameter) (hash_splat_parameter) (forward_parameter)] @variadic
[(keyword_parameter) (hash_splat_parameter)] @named
