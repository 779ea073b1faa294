(identifier) @name
(comment) @comment
(string) @string
(dot_index_expression table: (_) @receiver field: (_) @member)
(method_index_expression table: (_) @receiver method: (_) @member)
((field name: (identifier) @key) @_field (#not-match? @_field "^\\["))
[(attribute (identifier) @other) (goto_statement (identifier) @other) (label_statement (identifier) @other)]

; Scopes. In `function M:f()`, `self` has the members of `M`.
(function_definition) @scope.function
(function_declaration name: (_) @title @outside) @scope.function
(function_declaration name: (method_index_expression table: (identifier) @title)) @scope.class
[(do_statement) (while_statement) (for_statement) (repeat_statement) (elseif_statement) (else_statement)] @scope.block
(if_statement consequence: (_) @scope.block)

; Definitions. A name that is assigned and is no local is a global.
([(assignment_statement (variable_list name: (identifier) @definition.variable))
  (function_declaration name: (identifier) @definition.function)]
 (#set! rule "assigns") (#set! in "file"))
((variable_declaration [
   (variable_list name: (identifier) @definition.variable)
   (assignment_statement (variable_list name: (identifier) @definition.variable))]) @after
 (#set! rule "shadows"))
((function_declaration "local" name: (identifier) @definition.function @from) (#set! rule "shadows"))
(parameters name: (_) @definition.parameter)
(for_numeric_clause name: (_) @definition.variable) @after
(for_generic_clause (variable_list name: (_) @definition.variable)) @after
(function_declaration name: [
  (dot_index_expression field: (_) @definition.function) (method_index_expression method: (_) @definition.function)])
(assignment_statement (variable_list name: (dot_index_expression field: (_) @definition.field)))
(assignment_statement (variable_list . name: (identifier) @singleton .) (expression_list . value: (table_constructor)))
((assignment_statement
   (variable_list . name: (identifier) @receiver .)
   (expression_list . value: (table_constructor (field name: (identifier) @member @definition.field) @_field)))
 (#not-match? @_field "^\\["))

; Calls and signatures. Any argument may be left out.
(function_call
  name: [(identifier) @call (dot_index_expression field: (_) @call) (method_index_expression method: (_) @call)]
  arguments: (arguments "(") @list)
(function_declaration
  name: [(identifier) @signature (dot_index_expression field: (_) @signature) (method_index_expression method: (_) @signature)]
  parameters: (_) @list)
(parameters name: (_) @optional)
(vararg_expression) @variadic @spread
(arguments (function_call) @spread .)
