(namespace_identifier) @name
(raw_string_literal) @string
(qualified_identifier scope: (_) @receiver name: [
  (identifier) @member (type_identifier) @member (template_type name: (_) @member)
  (template_function name: (_) @member) (qualified_identifier scope: (namespace_identifier) @member)])
(field_expression argument: (_) @receiver field: (template_method name: (_) @member))
(field_initializer (field_identifier) @own)

; Scopes. A method that is defined outside its class sees the members of that class.
(lambda_expression) @scope.function
[(if_statement) (while_statement) (switch_statement) (for_range_loop) (catch_clause)] @scope.block
(enum_specifier ["class" "struct"] name: (_) @title body: (_) @scope.class)
(function_definition declarator: [
  (function_declarator declarator: (qualified_identifier scope: (_) @title name: [(identifier) (destructor_name) (operator_name)]))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @title name: [(identifier) (operator_name)])))
  (function_declarator declarator: (qualified_identifier name: (qualified_identifier scope: (_) @title)))]) @scope.class

; Definitions. A constructor's name is a use of its class.
(_ type: (_) declarator: [
  (function_declarator declarator: (qualified_identifier name: (identifier) @definition.function))
  (_ (function_declarator declarator: (qualified_identifier name: (identifier) @definition.function)))])
(function_definition !type declarator: (function_declarator declarator: (qualified_identifier name: (identifier) @name)))
(alias_declaration name: (_) @definition.type)
(concept_definition name: (_) @definition.type)
(namespace_definition name: (namespace_identifier) @definition.import @module body: (_) @list)
(using_declaration (qualified_identifier scope: (_) @source name: (identifier) @name @definition.import))
(using_declaration "namespace" [(identifier) (qualified_identifier)] @source) @wildcard
(for_range_loop declarator: (_) @definition.variable right: (_) @after)
(lambda_capture_initializer left: (_) @definition.variable) @after
((lambda_expression declarator: (_ parameters: (parameter_list (_ declarator: (_) @definition.parameter @from))))
 (#set! in "function"))
((catch_clause parameters: (parameter_list (_ declarator: (_) @definition.variable))) (#set! in "parent"))
[(reference_declarator (_) @part) (variadic_declarator (_) @part) (structured_binding_declarator (_) @part)]
; A template is no scope here, since what it declares is seen outside it. Its parameters end with it.
((template_declaration parameters: (template_parameter_list [
   (type_parameter_declaration (type_identifier) @definition.parameter)
   (variadic_type_parameter_declaration (type_identifier) @definition.parameter)
   (optional_type_parameter_declaration name: (_) @definition.parameter)
   (parameter_declaration declarator: (_) @definition.parameter)
   (optional_parameter_declaration declarator: (_) @definition.parameter)]) @from) @until
 (#set! rule "shadows"))

; Types
(_ type: (_) @type declarator: [
  (reference_declarator [(identifier) (field_identifier)] @typed)
  (init_declarator declarator: (reference_declarator (identifier) @typed))])
(init_declarator declarator: [(identifier) @valued (pointer_declarator declarator: (identifier) @valued)] value: (_) @value)
(new_expression type: (_) @type) @typed
(qualified_identifier scope: (template_type) @typed @type)
(_ name: (type_identifier) @subtype (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base))

; Calls and signatures
(call_expression
  function: [(qualified_identifier name: (identifier) @call) (template_function name: (_) @call)]
  arguments: (_) @list)
(new_expression type: (type_identifier) @call arguments: (argument_list) @list)
(parameter_pack_expansion) @spread
(function_declarator declarator: (qualified_identifier name: (identifier) @signature) parameters: (_) @list)
(optional_parameter_declaration) @optional
(variadic_parameter_declaration) @variadic
