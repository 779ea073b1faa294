[(simple_identifier) (type_identifier)] @name
[(comment) (multiline_comment)] @comment
[(line_string_literal) (multi_line_string_literal) (raw_string_literal)] @string
(navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @member))
(user_type (type_identifier) @receiver . (type_identifier) @member)
(prefix_expression "." target: (simple_identifier) @member)
(pattern "." . (simple_identifier) @member)
(value_argument_label (simple_identifier) @keyword)
(parameter external_name: (_) @key)
; A parameter with one name is also the label that its callers write.
((parameter !external_name . name: (simple_identifier) @shorthand) (#set! spelled "{key} {name}"))
(import_declaration (identifier (simple_identifier) @other) @source) @wildcard

; Scopes and definitions
[(class_declaration name: (_) @title @outside) (protocol_declaration name: (_) @title @outside)] @scope.class
[(class_declaration name: (type_identifier) @definition.type) (protocol_declaration name: (_) @definition.type)
 (typealias_declaration "typealias" . (type_identifier) @definition.type)]
[(function_declaration "func" . (simple_identifier) @title @outside @definition.function)
 (protocol_function_declaration "func" . (simple_identifier) @title @outside @definition.function)
 (init_declaration) (subscript_declaration) (lambda_literal) (computed_property)] @scope.function
[(statements) (if_statement) (while_statement) (for_statement) (switch_entry) (catch_block)] @scope.block
[(parameter name: (simple_identifier) @definition.parameter) (lambda_parameter name: (simple_identifier) @definition.parameter)
 (type_parameter (type_identifier) @definition.parameter) (computed_setter (simple_identifier) @definition.parameter)]
(enum_entry name: (simple_identifier) @definition.field)
(property_declaration name: (pattern) @definition.variable)
(protocol_property_declaration name: (pattern bound_identifier: (_) @definition.field))
(statements (property_declaration name: (pattern) @definition.variable) @after)
(for_statement item: (_) @definition.variable collection: (_) @after)
(pattern (value_binding_pattern) . bound_identifier: (_) @definition.variable)
(pattern (value_binding_pattern) (pattern) @definition.variable)
(pattern (pattern) @part)
; `if let a {` makes no new name, so that both are renamed together.
([(guard_statement bound_identifier: (_) @definition.variable . "=" . (_) @after)
  (while_statement bound_identifier: (_) @definition.variable . "=" . (_) @after)
  (if_statement bound_identifier: (_) @definition.variable . "=" . (_) @after)]
 (#set! rule "shadows"))
((if_statement bound_identifier: (_) @definition.variable . "=" . (_) @after (else) @until) (#set! rule "shadows"))

; Types
(parameter name: (simple_identifier) @typed ":" . (_) @type)
(property_declaration name: (pattern bound_identifier: (_) @typed) . (type_annotation) @type)
(property_declaration name: (pattern bound_identifier: (_) @valued) . value: (_) @value)
(call_expression . (_) @value) @result
(class_declaration name: [(type_identifier) @subtype (user_type (type_identifier) @subtype)] (inheritance_specifier) @base)

; Calls. The grammar has no node for a list of parameters, so there are no signatures.
(call_expression
  . [(simple_identifier) @call (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call))]
  (call_suffix (value_arguments) @list))
