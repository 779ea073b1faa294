[(identifier) (shorthand_field_identifier)] @name
(type_identifier) @name @namespace.type
(field_identifier) @member
[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
(attribute_item) @ignored
(lifetime (identifier) @other)
(label (identifier) @other)
(attribute (identifier) @other)
(field_expression value: (_) @receiver field: (field_identifier) @member)
(scoped_identifier path: (_) @receiver name: (identifier) @member)
(scoped_type_identifier path: (_) @receiver name: (_) @member)
(type_binding name: (_) @key)
(field_initializer field: (_) @key)
(field_pattern name: (field_identifier) @key)
((struct_expression
   name: [(type_identifier) @receiver @typed @type (scoped_type_identifier name: (_) @receiver @typed @type) (generic_type_with_turbofish) @receiver]
   body: (field_initializer_list [(field_initializer field: (_) @key) (shorthand_field_initializer (identifier) @shorthand)]))
 (#set! spelled "{key}: {name}"))
((struct_pattern
   type: [(type_identifier) @receiver @typed @type (scoped_type_identifier name: (_) @receiver @typed @type)]
   (field_pattern name: [(field_identifier) @key (shorthand_field_identifier) @shorthand]))
 (#set! spelled "{key}: {name}"))

; A macro's arguments are plain tokens.
(token_tree "." . (identifier) @member)
(token_tree [(identifier) (self)] @receiver . ["." "::"] . (identifier) @member)
(token_tree ["." "::"] . (identifier) @namespace.function . (token_tree "("))
(token_tree (identifier) @key . ":")
((token_tree) @namespace.macro (#set! words "(\\w+)![(\\[{]"))
((token_tree) @namespace.type (#set! words "(\\w+)::"))
((token_tree) @other (#set! words "[&<]'(\\w+)"))
(token_tree ["|" "{"]) @scope.block
((token_tree "|") @definition.parameter (#set! words "(?:[(,=]|move) ?[|]([a-z0-9_ ,&()]*)[|]"))
((token_tree "{") @definition.variable (#set! words "\\b(?:let|for) ([a-z0-9_ ,()]+?)(?: in | =|:)"))
((attribute arguments: (_) @other) (#set! words "\\b([a-z_]\\w*)"))
((token_tree [(string_literal) (raw_string_literal)] @name) (#set! words "\\{\\{|\\{([A-Za-z_]\\w*)[:}]"))
((token_tree (string_literal) @name) (#set! words "\\{[^{}]*[:.<>^0]([a-z_]\\w*)[$]"))

; Namespaces. A field and a method may share a name, as may a module and a variable.
(scoped_identifier path: (identifier) @namespace.type)
(scoped_type_identifier path: (identifier) @namespace.type)
((scoped_identifier name: (identifier) @namespace.function) (#match? @namespace.function "^[a-z_]"))
(call_expression function: [
  (field_expression field: (_) @namespace.function)
  (generic_function function: (field_expression field: (_) @namespace.function))])
(impl_item body: (declaration_list (function_item name: (_) @namespace.function)))
(trait_item body: (declaration_list [
  (function_item name: (_) @namespace.function) (function_signature_item name: (_) @namespace.function)]))
(macro_invocation macro: (identifier) @namespace.macro)
(macro_definition name: (_) @namespace.macro)
(mod_item name: (_) @namespace.type)
(struct_item name: (_) @namespace.any)
(const_parameter name: (_) @namespace.any)

; Scopes
(function_item name: (_) @title @outside) @scope.function
(function_signature_item name: (_) @title @outside) @scope.function
(closure_expression) @scope.function
(struct_item name: (_) @title @outside) @scope.class
(union_item name: (_) @title @outside) @scope.class
(enum_item name: (_) @title @outside) @scope.class
(trait_item name: (_) @title @outside) @scope.class
(impl_item type: (_) @title) @scope.class
(enum_variant name: (_) @title body: (field_declaration_list) @scope.class)
(type_item name: (_) @outside type_parameters: (_)) @scope.block
(mod_item name: (_) @module body: (_) @list @scope.block @body)
[(scoped_identifier path: (self) name: (_) @relative.0) (scoped_type_identifier path: (self) name: (_) @relative.0)
 (scoped_identifier path: (super) name: (_) @relative.1) (scoped_type_identifier path: (super) name: (_) @relative.1)]
[(block) (match_arm) (if_expression) (while_expression) (for_expression) (function_type)] @scope.block

; Definitions. In a pattern, a name with a capital is a constant or a variant.
(function_item name: (_) @definition.function)
(function_signature_item name: (_) @definition.function)
(macro_definition name: (_) @definition.function)
[(struct_item name: (_) @definition.type) (union_item name: (_) @definition.type)
 (enum_item name: (_) @definition.type) (trait_item name: (_) @definition.type)
 (type_item name: (_) @definition.type) (mod_item name: (_) @definition.import)]
(associated_type name: (_) @member @definition.type)
(impl_item body: (declaration_list (type_item name: (_) @member)))
(const_item name: (_) @definition.variable)
(static_item name: (_) @definition.variable)
(field_declaration name: (_) @definition.field)
(enum_variant name: (_) @definition.field)
(type_parameter name: (_) @definition.parameter)
(const_parameter name: (_) @definition.parameter)
(parameter pattern: (_) @definition.parameter)
(closure_parameters (_) @definition.parameter)
((let_declaration pattern: (_) @definition.variable) @after (#set! rule "shadows"))
(for_expression pattern: (_) @definition.variable value: (_) @after)
((let_condition pattern: (_) @definition.variable) @after
 (#not-match? @definition.variable "^[A-Z]\\w*$") (#set! rule "shadows"))
((if_expression
   condition: [(let_condition pattern: (_) @definition.variable) @after
               (let_chain (let_condition pattern: (_) @definition.variable) @after)]
   consequence: (_) @until)
 (#not-match? @definition.variable "^[A-Z]\\w*$") (#set! rule "shadows"))
((match_pattern . (_) @definition.variable) (#not-match? @definition.variable "^[A-Z]\\w*$"))
([(tuple_pattern (_) @part) (slice_pattern (_) @part) (or_pattern (_) @part) (captured_pattern (_) @part)
  (ref_pattern (_) @part) (mut_pattern (_) @part) (reference_pattern (_) @part)
  (tuple_struct_pattern type: (_) (_) @part) (struct_pattern (field_pattern) @part)
  (field_pattern [pattern: (_) name: (shorthand_field_identifier)] @part)]
 (#not-match? @part "^[A-Z]\\w*$"))

; Imports
((use_declaration argument: (_) @other @namespace.any) (#set! words "(\\w+)"))
(use_declaration argument: (identifier) @name @definition.import @source)
(extern_crate_declaration name: (_) @definition.import @source)
((use_declaration argument: (scoped_identifier path: (_) @source name: (_) @name @definition.import @shorthand))
 (#set! spelled "{key} as {name}"))
((scoped_use_list path: (_) @source list: (_) @prefixed) (#set! separator "::"))
((use_list (identifier) @name @definition.import @shorthand) (#set! spelled "{key} as {name}"))
((use_list (scoped_identifier path: (_) @source name: (_) @name @definition.import @shorthand))
 (#set! spelled "{key} as {name}"))
(scoped_use_list
  path: [(identifier) @name @definition.import
         (scoped_identifier path: (_) @source name: (_) @name @definition.import)]
  list: (use_list (self)))
(use_as_clause alias: (_) @name @definition.import)
(use_as_clause path: (identifier) @imported)
(use_declaration argument: (use_as_clause path: (identifier) @source alias: (_) @definition.import))
(use_as_clause path: (scoped_identifier path: (_) @source name: (_) @imported) alias: (_) @definition.import)
(use_wildcard (_)? @source) @wildcard

; Types
(parameter pattern: (identifier) @typed type: (_) @type)
(let_declaration pattern: (identifier) @typed type: (_) @type)
(field_declaration name: (_) @typed type: (_) @type)
(function_item name: (_) @typed return_type: (_) @type)
(let_declaration pattern: (identifier) @valued value: (_) @value)
(struct_expression name: (_) @type) @typed
(scoped_identifier path: (generic_type) @typed @type)
(call_expression function: (_) @value) @result
(impl_item trait: (_) @base type: [(type_identifier) @subtype (generic_type type: (type_identifier) @subtype)])
(trait_item name: (_) @subtype bounds: (trait_bounds (type_identifier) @base))

; Calls and signatures
(call_expression
  function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)
             (generic_function function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])]
  arguments: (_) @list)
(function_item name: (_) @signature parameters: (_) @list)
(function_signature_item name: (_) @signature parameters: (_) @list)
[(self_parameter) (parameter pattern: (self))] @self
(variadic_parameter) @variadic
