; What C and C++ have in common.
[(identifier) (type_identifier)] @name
(field_identifier) @member
(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(field_expression argument: (_) @receiver field: (field_identifier) @member)
(field_designator (field_identifier) @key)
(declaration
  type: (_) @receiver @typed @type
  declarator: (init_declarator value: (initializer_list (initializer_pair . (field_designator (field_identifier) @key)))))
; A macro's body is plain text to the grammar.
((preproc_arg) @name (#set! words "\"[^\"]*\"|/[*].*?[*]/|//.*|(?:[.]|->)\\w+|\\b([A-Za-z_]\\w*)"))
((preproc_arg) @member (#set! words "\"[^\"]*\"|(?:[.]|->)([A-Za-z_]\\w*)"))

; Scopes. The parameters of a prototype are seen nowhere else.
(function_definition) @scope.function
(function_definition declarator: [
  (function_declarator declarator: (_) @title @outside)
  (_ (function_declarator declarator: (_) @title @outside))
  (pointer_declarator (pointer_declarator (function_declarator declarator: (_) @title @outside)))]) @scope.function
(preproc_function_def name: (_) @title @outside) @scope.function
[(compound_statement) (for_statement) (parameter_list)] @scope.block
(field_declaration_list) @scope.class
(type_definition type: (_ body: (field_declaration_list) @scope.class) declarator: (type_identifier) @title)
(_ name: (_) @title body: (field_declaration_list) @scope.class)

; Definitions
(declaration declarator: (_) @definition.variable @from)
(field_declaration declarator: (_) @definition.field)
(type_definition declarator: (_) @definition.type)
(parameter_declaration declarator: (_) @definition.parameter @from)
((function_definition declarator: [
   (function_declarator parameters: (parameter_list (_ declarator: (_) @definition.parameter @from)))
   (_ (function_declarator parameters: (parameter_list (_ declarator: (_) @definition.parameter @from))))
   (pointer_declarator (pointer_declarator
     (function_declarator parameters: (parameter_list (_ declarator: (_) @definition.parameter @from)))))])
 (#set! in "function"))
(_ type: (_) declarator: [
  (function_declarator declarator: [(identifier) (field_identifier)] @definition.function)
  (_ (function_declarator declarator: [(identifier) (field_identifier)] @definition.function))
  (pointer_declarator (pointer_declarator (function_declarator declarator: (identifier) @definition.function)))])
(_ name: (type_identifier) @definition.type body: [(field_declaration_list) (enumerator_list)])
(enumerator name: (_) @definition.variable)
((preproc_def name: (_) @definition.variable) (#set! in "file"))
((preproc_function_def name: (_) @definition.function) (#set! in "file"))
(preproc_params (identifier) @definition.parameter)
[(init_declarator declarator: (_) @part) (pointer_declarator declarator: (_) @part)
 (array_declarator declarator: (_) @part) (parenthesized_declarator (_) @part)
 (function_declarator declarator: (parenthesized_declarator) @part)]
(type_definition declarator: (function_declarator declarator: (type_identifier) @part))

; Types
(_ type: (_) @type declarator: [
  (identifier) @typed
  (field_identifier) @typed
  (pointer_declarator declarator: [(identifier) (field_identifier)] @typed)
  (init_declarator declarator: [(identifier) @typed (pointer_declarator declarator: (identifier) @typed)])])
(type_definition type: (_ name: (type_identifier) @base) declarator: (type_identifier) @subtype)

; Calls and signatures
(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)] arguments: (_) @list)
(function_declarator declarator: [(identifier) (field_identifier)] @signature parameters: (_) @list)
((parameter_declaration) @ignored (#eq? @ignored "void"))
