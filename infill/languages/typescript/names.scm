(type_identifier) @name
(nested_type_identifier module: (_) @receiver name: (_) @member)
(nested_identifier object: (_) @receiver property: (_) @member)
(required_parameter name: (identifier) @other)
(optional_parameter name: (identifier) @other)

; Scopes
(abstract_class_declaration name: (_) @title @outside) @scope.class
(interface_declaration name: (_) @title @outside) @scope.class
(enum_declaration name: (_) @title @outside) @scope.class
(type_alias_declaration name: (_) @outside) @scope.block
; The members of a type that is written in place belong to no named one.
(object_type) @scope.class
(type_alias_declaration
  name: (_) @title
  value: [(object_type) @scope.class (intersection_type (object_type) @scope.class)])
(function_signature name: (_) @title @outside) @scope.function
(method_signature name: (_) @title @outside) @scope.function
(abstract_method_signature name: (_) @title @outside) @scope.function
[(function_type) (constructor_type) (call_signature) (construct_signature) (index_signature) (conditional_type)]
  @scope.function

; Definitions
(abstract_class_declaration name: (_) @definition.type)
(interface_declaration name: (_) @definition.type)
(enum_declaration name: (_) @definition.type)
(type_alias_declaration name: (_) @definition.type)
(internal_module name: (identifier) @definition.variable @module body: (_) @list)
(function_signature name: (_) @definition.function)
(method_signature name: (_) @definition.function)
(abstract_method_signature name: (_) @definition.function)
(public_field_definition name: (_) @definition.field)
(property_signature name: (_) @definition.field)
(enum_body name: (_) @definition.field)
(enum_assignment name: (_) @definition.field)
(required_parameter pattern: (_) @definition.parameter)
(optional_parameter pattern: (_) @definition.parameter)
(type_parameter name: (_) @definition.parameter)
(mapped_type_clause name: (_) @definition.parameter)
(infer_type . (type_identifier) @definition.parameter)
(index_signature name: (_) @definition.parameter)
(import_require_clause (identifier) @definition.import source: (_) @source)
(import_alias . (identifier) @definition.import)
; `constructor(private name)` defines a parameter and a field at once.
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @own)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @own)

; Types
(required_parameter pattern: (identifier) @typed type: (_) @type)
(optional_parameter pattern: (identifier) @typed type: (_) @type)
(variable_declarator name: (identifier) @typed type: (_) @type)
(public_field_definition name: (_) @typed type: (_) @type)
(property_signature name: (_) @typed type: (_) @type)
(function_declaration name: (_) @typed return_type: (_) @type)
(method_definition name: (_) @typed return_type: (_) @type)
(public_field_definition name: (_) @valued value: (_) @value)
(_ name: (type_identifier) @subtype (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)]))
(interface_declaration name: (_) @subtype (extends_type_clause type: (_) @base))
((variable_declarator
   type: (type_annotation (type_identifier) @receiver)
   value: (object [(pair key: (property_identifier) @key) (shorthand_property_identifier) @shorthand]))
 (#set! spelled "{key}: {name}"))

; Signatures
(function_signature name: (_) @signature parameters: (_) @list)
(method_signature name: (_) @signature parameters: (_) @list)
(abstract_method_signature name: (_) @signature parameters: (_) @list)
(class_body (decorator) . (method_definition name: (_) @decorated))
[(optional_parameter) (required_parameter value: (_))] @optional
(required_parameter pattern: (rest_pattern)) @variadic
(required_parameter pattern: (this)) @self
[(required_parameter pattern: [(object_pattern) (array_pattern)])
 (optional_parameter pattern: [(object_pattern) (array_pattern)])] @destructured
