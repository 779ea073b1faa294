; What JavaScript and TypeScript have in common.
[(identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @name
[(property_identifier) (private_property_identifier)] @member
(comment) @comment
[(string) (template_string) (regex)] @string
(member_expression object: (_) @receiver property: (_) @member)
(pair key: (property_identifier) @key)
(pair_pattern key: (property_identifier) @key)
(object (method_definition name: (_) @key))
([(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @shorthand
 (#set! spelled "{key}: {name}"))
((variable_declarator
   name: (object_pattern [(shorthand_property_identifier_pattern) @shorthand (pair_pattern key: (property_identifier) @key)])
   value: (_) @receiver)
 (#set! spelled "{key}: {name}"))

; Scopes
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope.block
(arrow_function) @scope.function
([(function_expression) (generator_function)] @scope.function (#set! rebinds-self))
((function_declaration name: (_) @title @outside) @scope.function (#set! rebinds-self))
((generator_function_declaration name: (_) @title @outside) @scope.function (#set! rebinds-self))
(method_definition name: (_) @title @outside) @scope.function
((object (method_definition name: (_) @title) @scope.function) (#set! rebinds-self))
(variable_declarator name: (identifier) @title value: (arrow_function) @scope.function)
(class) @scope.class
(class_declaration name: (_) @title @outside) @scope.class

; Definitions
(function_declaration name: (_) @definition.function)
(generator_function_declaration name: (_) @definition.function)
(function_expression name: (_) @definition.function)
(generator_function name: (_) @definition.function)
(method_definition name: (_) @definition.function)
(class_declaration name: (_) @definition.type)
(class name: (_) @definition.type)
(arrow_function parameter: (_) @definition.parameter)
(catch_clause parameter: (_) @definition.variable)
(lexical_declaration (variable_declarator name: (_) @definition.variable))
((variable_declaration (variable_declarator name: (_) @definition.variable)) (#set! in "function"))
(for_in_statement kind: ["let" "const"] left: (_) @definition.variable)
((for_in_statement kind: "var" left: (_) @definition.variable) (#set! in "function"))
(lexical_declaration
  (variable_declarator name: (identifier) @definition.function value: [(arrow_function) (function_expression)]))
(assignment_expression left: (member_expression object: (this) property: (_) @definition.field))
(object_pattern (_) @part)
(array_pattern (_) @part)
(rest_pattern (_) @part)
(pair_pattern value: (_) @part)
(assignment_pattern left: (_) @part)
(object_assignment_pattern left: (_) @part)

; Imports and exports
(import_statement
  (import_clause [(identifier) @definition.import (namespace_import (_) @definition.import)])
  source: (_) @source)
((import_statement
   (import_clause (named_imports (import_specifier name: (_) @definition.import @shorthand !alias)))
   source: (_) @source)
 (#set! spelled "{key} as {name}"))
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_) @definition.import)))
  source: (_) @source)
((variable_declarator
   name: (_) @definition.import
   value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @source)))
 (#eq? @_require "require"))
((export_specifier name: (_) @shorthand !alias) (#set! spelled "{name} as {key}"))
(export_specifier alias: (_) @key)
(export_statement (export_clause (export_specifier name: (_) @imported)) source: (_) @source)
(namespace_export (identifier) @key)

; Types
(variable_declarator name: (identifier) @valued value: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @valued) right: (_) @value)
(new_expression constructor: (_) @type) @typed
(call_expression function: (_) @value) @result

; Calls and signatures
(call_expression function: [(identifier) @call (member_expression property: (_) @call)] arguments: (arguments) @list)
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)] arguments: (_) @list)
(spread_element) @spread
(function_declaration name: (_) @signature parameters: (_) @list)
(generator_function_declaration name: (_) @signature parameters: (_) @list)
(method_definition name: (_) @signature parameters: (_) @list)
(variable_declarator
  name: (identifier) @signature
  value: [(arrow_function parameters: (_) @list) (function_expression parameters: (_) @list)])
