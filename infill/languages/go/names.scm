[(identifier) (type_identifier) (package_identifier)] @name
(field_identifier) @member
(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(package_clause (package_identifier) @other)
(selector_expression operand: (_) @receiver field: (_) @member)
(qualified_type package: (_) @receiver name: (_) @member)
; The keys of a map or an array are values. Those of any other literal are taken for fields.
(literal_element (literal_value (keyed_element key: (literal_element (identifier) @key))))
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type) (struct_type)] @receiver @typed @type
  body: (literal_value (keyed_element key: (literal_element (identifier) @key))))
(composite_literal
  type: (slice_type element: (_) @receiver @typed @type)
  body: (literal_value (literal_element (literal_value (keyed_element key: (literal_element (identifier) @key))))))
(composite_literal
  type: (map_type value: (map_type))
  body: (literal_value (keyed_element value: (literal_element
    (literal_value (keyed_element key: (literal_element (identifier) @name)))))))

; Scopes. A function's body shares the scope of its parameters.
(function_declaration name: (_) @title @outside) @scope.function
(method_declaration name: (_) @title) @scope.function
(method_elem name: (_) @title @outside) @scope.function
[(func_literal) (function_type)] @scope.function
[(struct_type) (interface_type)] @scope.class
(type_spec name: (_) @title type: [(struct_type) (interface_type)] @scope.class)
(type_spec name: (_) @outside type_parameters: (_)) @scope.block
[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (communication_case) (default_case)] @scope.block
(if_statement (block) @scope.block)
(for_statement (block) @scope.block)
(statement_list (block) @scope.block)

; Definitions
(function_declaration name: (_) @definition.function)
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @receiver @typed @type))
  name: (_) @member @definition.function)
(method_elem name: (_) @definition.function)
(type_spec name: (_) @definition.type)
(type_alias name: (_) @definition.type)
(field_declaration name: (_) @definition.field)
(parameter_declaration name: (_) @definition.parameter) @after
(variadic_parameter_declaration name: (_) @definition.parameter) @after
; The types in a signature do not see its parameters.
(_ (parameter_list (parameter_declaration name: (_) @definition.parameter)) body: (_) @from)
(type_parameter_declaration name: (_) @definition.parameter)
(method_declaration receiver: (parameter_list (parameter_declaration type: [
  (generic_type (type_arguments (type_elem (_) @definition.parameter)))
  (pointer_type (generic_type (type_arguments (type_elem (_) @definition.parameter))))])))
(var_spec name: (identifier) @definition.variable)
(const_spec name: (identifier) @definition.variable)
(statement_list [
  (var_declaration (var_spec name: (identifier) @definition.variable) @after)
  (var_declaration (var_spec_list (var_spec name: (identifier) @definition.variable) @after))
  (const_declaration (const_spec name: (identifier) @definition.variable) @after)])
(short_var_declaration left: (expression_list (identifier) @definition.variable)) @after
(range_clause left: (expression_list (identifier) @definition.variable) ":=") @after
(receive_statement left: (expression_list (identifier) @definition.variable) ":=") @after
(type_switch_statement alias: (expression_list (identifier) @definition.variable) value: (_) @after)

; Imports. A package is named after the last part of its path that is no version.
(import_spec name: (package_identifier) @definition.import path: (_) @source)
((import_spec !name path: (_) @name @definition.import @source)
 (#set! words "[\"/-](?!v\\d+\")(\\w+)(?:[/.]v\\d+)?\"$"))
(import_spec name: (dot) path: (_) @source) @wildcard

; Types
(parameter_declaration name: (_) @typed type: (_) @type)
(field_declaration name: (_) @typed type: (_) @type)
(var_spec name: (identifier) @typed type: (_) @type)
(function_declaration name: (_) @typed result: (_) @type)
(method_declaration name: (_) @typed result: (_) @type)
(short_var_declaration left: (expression_list . (identifier) @valued .) right: (expression_list . (_) @value))
(var_spec . name: (identifier) @valued . value: (expression_list . (_) @value))
(composite_literal type: (_) @type) @typed
(unary_expression operand: (composite_literal type: (_) @type)) @typed
(call_expression function: (_) @value) @result
((call_expression function: (_) @_new arguments: (argument_list . (_) @type)) @typed (#eq? @_new "new"))
; An embedded type lends its members.
(type_spec name: (_) @subtype type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec name: (_) @subtype type: (interface_type (type_elem . (_) @base .)))

; Calls and signatures
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)] arguments: (_) @list)
(variadic_argument) @spread
; One call may give all the arguments.
(argument_list . (call_expression) @spread .)
(function_declaration name: (_) @signature parameters: (_) @list)
(method_declaration name: (_) @signature parameters: (_) @list)
(method_elem name: (_) @signature parameters: (_) @list)
(parameter_declaration) @several
(variadic_parameter_declaration) @variadic
