(identifier) @name
[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
([(string_literal) (multiline_string_literal)] @name (#set! words "\\\\.|[$]([A-Za-z_]\\w*)"))
(navigation_expression . (_) @receiver (identifier) @member)
(user_type (identifier) @receiver . (identifier) @member)
(value_argument . (identifier) @keyword . "=")
(call_expression . (_) @receiver (value_arguments (value_argument . (identifier) @keyword . "=")))
(qualified_identifier (identifier) @other)

; Scopes and definitions
[(class_declaration name: (_) @title @outside @definition.type)
 (object_declaration name: (_) @title @outside @definition.type)] @scope.class
(object_literal (class_body) @scope.class)
(function_declaration name: (_) @title @outside @definition.function) @scope.function
[(anonymous_function) (lambda_literal) (secondary_constructor) (getter) (setter)] @scope.function
[(block) (for_statement) (catch_block) (when_expression)] @scope.block
(type_alias type: (_) @definition.type)
(enum_entry (identifier) @definition.field)
[(parameter . (identifier) @definition.parameter) (class_parameter (identifier) @definition.parameter . ":")
 (type_parameter (identifier) @definition.parameter) (setter "(" . (identifier) @definition.parameter)]
(class_parameter ["val" "var"] . (identifier) @definition.field)
(lambda_parameters (_) @definition.parameter)
(catch_block "(" . (identifier) @definition.variable)
(for_statement [(variable_declaration) (multi_variable_declaration)] @definition.variable . "in" . (_) @after)
(when_subject (variable_declaration) @definition.variable) @after
(property_declaration [(variable_declaration) (multi_variable_declaration)] @definition.variable)
[(block (property_declaration [(variable_declaration) (multi_variable_declaration)] @definition.variable) @after)
 (lambda_literal (property_declaration [(variable_declaration) (multi_variable_declaration)] @definition.variable) @after)]
[(multi_variable_declaration (_) @part) (variable_declaration . (identifier) @part)]

; Imports
((import (qualified_identifier (identifier) @name @definition.import .) @source) @_import
 (#not-match? @_import "[*]|\\sas\\s"))
(import (qualified_identifier (identifier) @imported .) @source (identifier) @definition.import)
(import (qualified_identifier) @source "*") @wildcard

; Types
[(variable_declaration . (identifier) @typed . (_) @type) (parameter . (identifier) @typed . (_) @type)
 (class_parameter (identifier) @typed . ":" . (_) @type)]
(property_declaration (variable_declaration . (identifier) @valued) "=" . (_) @value)
(call_expression . (_) @value) @result
(class_declaration
  name: (_) @subtype
  (delegation_specifiers (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])))

; Calls and signatures. A lambda after the brackets may be the last argument.
(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)] (value_arguments) @list)
(value_argument (spread_expression)) @spread
(function_declaration name: (_) @signature (function_value_parameters) @list)
(class_declaration name: (_) @signature (primary_constructor (class_parameters) @list))
(function_value_parameters (parameter) @optional . "=" . (_) @ignored)
[(class_parameter "=") (parameter (function_type))] @optional
(parameter_modifiers) @ignored
((function_value_parameters (parameter_modifiers) @_modifier . (parameter) @variadic) (#match? @_modifier "vararg"))
