[(identifier) (implicit_parameter)] @name
(comment) @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @string
(member_access_expression expression: _ @receiver name: [(identifier) @member (generic_name (identifier) @member)])
(member_binding_expression name: [(identifier) @member (generic_name (identifier) @member)])
(conditional_access_expression condition: (_) @receiver [
  (member_binding_expression name: (identifier) @member)
  (invocation_expression function: (member_binding_expression name: (identifier) @member))])
(qualified_name qualifier: (_) @receiver name: [(identifier) @member (generic_name (identifier) @member)])
(argument name: (_) @keyword)
(invocation_expression function: (_) @receiver arguments: (argument_list (argument name: (_) @keyword)))
(attribute_argument name: (_) @key)
(initializer_expression (assignment_expression left: (identifier) @key))
(object_creation_expression
  type: (_) @receiver @typed @type
  initializer: (initializer_expression (assignment_expression left: (identifier) @key)))
(anonymous_object_creation_expression (identifier) @key . "=")
((anonymous_object_creation_expression ["{" ","] . (identifier) @shorthand . ["," "}"]) (#set! spelled "{key} = {name}"))
[(labeled_statement (identifier) @other) (goto_statement (identifier) @other)]
([(namespace_declaration name: (_) @other) (file_scoped_namespace_declaration name: (_) @other) (using_directive) @other]
 (#set! words "(\\w+)"))
; A property is often named after its type.
[(_ type: (identifier) @namespace.type) (_ returns: (identifier) @namespace.type)
 (type_argument_list (identifier) @namespace.type) (base_list (identifier) @namespace.type)]

; Scopes and definitions
[(class_declaration name: (_) @title @outside @definition.type)
 (struct_declaration name: (_) @title @outside @definition.type)
 (interface_declaration name: (_) @title @outside @definition.type)
 (record_declaration name: (_) @title @outside @definition.type)
 (enum_declaration name: (_) @title @outside @definition.type)] @scope.class
[(class_declaration name: (_) @namespace.any) (struct_declaration name: (_) @namespace.any)
 (interface_declaration name: (_) @namespace.any) (record_declaration name: (_) @namespace.any)
 (enum_declaration name: (_) @namespace.any)]
(delegate_declaration name: (_) @outside @definition.type @namespace.any) @scope.function
[(method_declaration name: (_) @title @outside @definition.function)
 (local_function_statement name: (_) @title @outside @definition.function)
 (constructor_declaration name: (_) @title @outside)
 (lambda_expression) (anonymous_method_expression) (accessor_declaration) (indexer_declaration)
 (operator_declaration) (conversion_operator_declaration) (arrow_expression_clause)] @scope.function
[(block) (for_statement) (foreach_statement) (while_statement) (using_statement) (catch_clause) (switch_body)
 (switch_expression_arm) (query_expression)] @scope.block
(variable_declarator name: (_) @definition.variable)
[(property_declaration name: (_) @definition.field) (event_declaration name: (_) @definition.field)
 (enum_member_declaration name: (_) @definition.field)]
[(parameter name: (_) @definition.parameter) (parameter_list name: (_) @definition.parameter)
 (implicit_parameter) @definition.parameter (type_parameter name: (_) @definition.parameter @namespace.any)]
(record_declaration (parameter_list (parameter name: (_) @definition.field)))
(foreach_statement left: (_) @definition.variable right: (_) @after)
[(catch_declaration name: (_) @definition.variable) (declaration_expression name: (_) @definition.variable)
 (parenthesized_variable_designation name: (_) @definition.variable)
 (from_clause name: (_) @definition.variable) (let_clause name: (_) @definition.variable)]
((declaration_pattern name: (_) @definition.variable @from) (#set! rule "shadows"))
(using_directive name: (_) @name @definition.import (_) @source)
(using_directive !name (_) @source) @wildcard

; Types
(variable_declaration type: (_) @type (variable_declarator name: (_) @typed))
[(parameter type: (_) @type name: (_) @typed) (property_declaration type: (_) @type name: (_) @typed)
 (foreach_statement type: (_) @type left: (identifier) @typed) (method_declaration returns: (_) @type name: (_) @typed)]
(variable_declarator name: (_) @valued (_) @value)
(object_creation_expression type: (_) @type) @typed
(invocation_expression function: (_) @value) @result
(_ name: (identifier) @subtype (base_list (_) @base))

; Calls and signatures
(invocation_expression
  function: [(identifier) @call (generic_name (identifier) @call) (member_access_expression name: (identifier) @call)]
  arguments: (_) @list)
(object_creation_expression type: (identifier) @call arguments: (_) @list)
; The grammar has no node for a `params` parameter, so those signatures are left out.
([(method_declaration name: (_) @signature parameters: (_) @list)
  (local_function_statement name: (_) @signature parameters: (_) @list)
  (constructor_declaration name: (_) @signature parameters: (_) @list)]
 (#not-match? @list "\\bparams\\b"))
(parameter "=") @optional
((parameter (modifier) @_this) @self (#eq? @_this "this"))
