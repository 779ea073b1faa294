(name) @name
(variable_name (name) @namespace.variable @part)
(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (text)] @string
[(member_access_expression object: (_) @receiver name: (name) @member @namespace.variable)
 (nullsafe_member_access_expression object: (_) @receiver name: (name) @member @namespace.variable)
 (member_call_expression object: (_) @receiver name: (name) @member)
 (nullsafe_member_call_expression object: (_) @receiver name: (name) @member)
 (scoped_call_expression scope: (_) @receiver name: (name) @member)
 (scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @member))
 (class_constant_access_expression . (_) @receiver (name) @member)
 (qualified_name prefix: (namespace_name) @receiver (name) @member)]
(argument name: (_) @keyword)
(function_call_expression function: (_) @receiver arguments: (arguments (argument name: (_) @keyword)))
[(member_call_expression name: (_) @receiver arguments: (arguments (argument name: (_) @keyword)))
 (object_creation_expression (name) @receiver (arguments (argument name: (_) @keyword)))]
[(namespace_name (name) @other) (named_label_statement (name) @other) (goto_statement (name) @other)]
; `compact('a')` reads the variable `$a`.
((function_call_expression
   function: (name) @_compact
   arguments: (arguments (argument (_ (string_content) @name @namespace.variable))))
 (#eq? @_compact "compact"))

; Scopes and definitions. A function sees outer variables only through `global` and `use`.
([(function_definition name: (_) @title @outside) (method_declaration name: (_) @title @outside) (anonymous_function)]
 @scope.function (#set! hides "variable"))
(arrow_function) @scope.function
[(class_declaration name: (_) @title @outside @definition.type)
 (interface_declaration name: (_) @title @outside @definition.type)
 (trait_declaration name: (_) @title @outside @definition.type)
 (enum_declaration name: (_) @title @outside @definition.type)] @scope.class
(anonymous_class body: (_) @scope.class)
(global_declaration (variable_name (name) @declaration.global))
(anonymous_function_use_clause [(variable_name (name) @declaration.nonlocal) (by_ref (variable_name (name) @declaration.nonlocal))])
((function_definition name: (_) @definition.function) (#set! in "file"))
(method_declaration name: (_) @definition.function)
(const_element . (name) @definition.variable)
(enum_case name: (_) @definition.field)
(property_element name: (_) @definition.field)
(formal_parameters (_ name: (_) @definition.parameter))
(property_promotion_parameter name: (variable_name (name) @own))
[(assignment_expression left: (_) @definition.variable) (reference_assignment_expression left: (_) @definition.variable)
 (static_variable_declaration name: (_) @definition.variable) (catch_clause name: (_) @definition.variable)
 (foreach_statement "as" . (_) @definition.variable)]
[(list_literal (_) @part) (by_ref (_) @part) (pair (_) @part) (subscript_expression . (variable_name) @part)]
((member_access_expression object: (_) @_this name: (name) @part) (#eq? @_this "$this"))

; Imports
((namespace_use_clause (qualified_name prefix: (namespace_name) @source (name) @name @definition.import @shorthand) !alias)
 (#set! spelled "{key} as {name}"))
(namespace_use_clause . (name) @definition.import !alias)
(namespace_use_clause . [(name) @imported (qualified_name prefix: (namespace_name) @source (name) @imported)] alias: (_) @definition.import)
(namespace_use_declaration
  (namespace_name) @source
  body: (namespace_use_group (namespace_use_clause (name) @definition.import .)))

; Types
(formal_parameters (_ type: (_) @type name: (variable_name (name) @typed)))
(property_declaration type: (_) @type (property_element name: (variable_name (name) @typed)))
(_ name: (name) @typed return_type: (_) @type)
(assignment_expression left: [(variable_name (name) @valued) (member_access_expression name: (name) @valued)] right: (_) @value)
(object_creation_expression [(name) (qualified_name)] @type) @typed
(function_call_expression function: (_) @value) @result
(_ name: (name) @subtype [(base_clause (_) @base) (class_interface_clause (_) @base)])

; Calls and signatures
[(function_call_expression function: (name) @call arguments: (_) @list)
 (member_call_expression name: (name) @call arguments: (_) @list)
 (nullsafe_member_call_expression name: (name) @call arguments: (_) @list)
 (scoped_call_expression name: (name) @call arguments: (_) @list)
 (object_creation_expression (name) @call (arguments) @list)]
[(argument (variadic_unpacking)) (variadic_placeholder)] @spread
(_ name: (name) @signature parameters: (formal_parameters) @list)
(formal_parameters (_ default_value: (_)) @optional)
(variadic_parameter) @variadic
