[(identifier) (type_identifier)] @name
[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(field_access object: (_) @receiver field: (identifier) @member)
(method_invocation object: (_) @receiver name: (_) @member)
(method_reference . (_) @receiver (identifier) @member @namespace.function)
(scoped_type_identifier (_) @receiver (type_identifier) @member)
(element_value_pair key: (_) @key)
(scoped_identifier (identifier) @other)
[(labeled_statement (identifier) @other) (break_statement (identifier) @other) (continue_statement (identifier) @other)
 (package_declaration (identifier) @other)]
[(method_invocation name: (_) @namespace.function) (method_declaration name: (_) @namespace.function)]

; Scopes and definitions
[(class_declaration name: (_) @title @outside @definition.type)
 (interface_declaration name: (_) @title @outside @definition.type)
 (enum_declaration name: (_) @title @outside @definition.type)
 (record_declaration name: (_) @title @outside @definition.type)
 (annotation_type_declaration name: (_) @title @outside @definition.type)] @scope.class
(object_creation_expression (class_body) @scope.class)
(enum_constant (class_body) @scope.class)
(method_declaration name: (_) @title @outside @definition.function) @scope.function
(annotation_type_element_declaration name: (_) @definition.function @namespace.function)
(constructor_declaration name: (_) @title @outside) @scope.function
(lambda_expression) @scope.function
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
 (switch_block) (switch_rule)] @scope.block
(field_declaration declarator: (variable_declarator name: (_) @definition.field))
(constant_declaration declarator: (variable_declarator name: (_) @definition.field))
(enum_constant name: (_) @definition.field)
(formal_parameter name: (_) @definition.parameter)
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @definition.field @namespace.any)))
(spread_parameter (variable_declarator name: (_) @definition.parameter))
(lambda_expression parameters: (identifier) @definition.parameter)
(inferred_parameters (identifier) @definition.parameter)
(type_parameter (type_identifier) @definition.parameter)
(local_variable_declaration declarator: (variable_declarator name: (_) @definition.variable @from))
(enhanced_for_statement name: (_) @definition.variable value: (_) @after)
(catch_formal_parameter name: (_) @definition.variable)
(resource name: (_) @definition.variable @from)
([(instanceof_expression name: (_) @definition.variable @from)
  (type_pattern (identifier) @definition.variable @from)
  (record_pattern_component (identifier) @definition.variable @from)]
 (#set! rule "shadows"))

; Imports
((import_declaration (scoped_identifier scope: (_) @source name: (_) @name @definition.import)) @_import
 (#not-match? @_import "[*]"))
(import_declaration [(scoped_identifier) (identifier)] @source (asterisk) @wildcard)

; Types
(_ type: (_) @type declarator: (variable_declarator name: (_) @typed))
[(formal_parameter type: (_) @type name: (_) @typed) (enhanced_for_statement type: (_) @type name: (_) @typed)
 (resource type: (_) @type name: (_) @typed) (method_declaration type: (_) @type name: (_) @typed)
 (instanceof_expression right: (_) @type name: (_) @typed)]
(variable_declarator name: (_) @valued value: (_) @value)
(object_creation_expression type: (_) @type) @typed
(method_invocation name: (_) @value) @result
(_ name: (identifier) @subtype
   [(superclass (_) @base) (super_interfaces (type_list (_) @base)) (extends_interfaces (type_list (_) @base))])

; Calls and signatures
(method_invocation name: (_) @call arguments: (_) @list)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)] arguments: (_) @list)
[(method_declaration name: (_) @signature parameters: (_) @list)
 (constructor_declaration name: (_) @signature parameters: (_) @list)
 (record_declaration name: (_) @signature parameters: (_) @list)]
(spread_parameter) @variadic
(receiver_parameter) @self
