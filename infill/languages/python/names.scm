(identifier) @name
(comment) @comment
(string) @string
(attribute object: (_) @receiver attribute: (_) @member)
(keyword_argument name: (_) @keyword)
(call function: (_) @receiver arguments: (argument_list (keyword_argument name: (_) @keyword)))
(keyword_pattern . (identifier) @key)
(class_pattern . (dotted_name) @receiver (case_pattern (keyword_pattern . (identifier) @key)))
(dotted_name (identifier) @receiver . (identifier) @member)
(member_type (_) @receiver (identifier) @member)
((assignment left: (identifier) @_all right: (_ (string (string_content) @name))) (#eq? @_all "__all__"))
; A type in quotes.
(type (string (string_content) @name))

; Scopes
(function_definition name: (_) @title @outside) @scope.function
(class_definition name: (_) @title @outside) @scope.class
(lambda) @scope.function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope.block
(list_comprehension body: (_) . (for_in_clause right: (_) @outside))
(set_comprehension body: (_) . (for_in_clause right: (_) @outside))
(dictionary_comprehension body: (_) . (for_in_clause right: (_) @outside))
(generator_expression body: (_) . (for_in_clause right: (_) @outside))
(default_parameter value: (_) @outside)
(typed_default_parameter value: (_) @outside)
(function_definition !type_parameters return_type: (_) @outside)
(function_definition !type_parameters parameters: (parameters (_ type: (_) @outside)))
(class_definition !type_parameters superclasses: (_) @outside)
(global_statement (identifier) @declaration.global)
(nonlocal_statement (identifier) @declaration.nonlocal)

; Definitions
(function_definition name: (_) @definition.function)
(class_definition name: (_) @definition.type)
(type_alias_statement left: (type [(identifier) @definition.type (generic_type . (identifier) @definition.type)]))
(_ type_parameters: (type_parameter (type [
  (identifier) @definition.parameter
  (splat_type (identifier) @definition.parameter)
  (constrained_type . (type (identifier) @definition.parameter))])))
(parameters (_) @definition.parameter)
(lambda_parameters (_) @definition.parameter)
(assignment left: (_) @definition.variable)
(for_statement left: (_) @definition.variable)
(for_in_clause left: (_) @definition.variable)
(as_pattern_target) @definition.variable
(as_pattern (case_pattern) (identifier) @definition.variable)
((named_expression name: (_) @definition.variable) (#set! in "function"))
(case_pattern (dotted_name . (identifier) @definition.variable .))
(keyword_pattern (dotted_name . (identifier) @definition.variable .))
(splat_pattern (identifier) @definition.variable)
(pattern_list (_) @part)
(tuple_pattern (_) @part)
(list_pattern (_) @part)
(as_pattern_target (_ (identifier) @part) @_targets (#match? @_targets "^[(\\[].*[)\\]]$"))
(list_splat_pattern (_) @part)
(dictionary_splat_pattern (_) @part)
(typed_parameter . (_) @part)
(default_parameter name: (_) @part)
(typed_default_parameter name: (_) @part)
((attribute object: (identifier) @_self attribute: (_) @part) (#any-of? @_self "self" "cls"))

; Imports
(import_statement name: (dotted_name . (identifier) @definition.import) @source)
(import_statement name: (dotted_name (identifier) (identifier) @other))
(import_statement name: (aliased_import name: (dotted_name (_) @other) @source alias: (_) @definition.import))
(import_from_statement module_name: [(dotted_name (_) @other) (relative_import (dotted_name (_) @other))])
((import_from_statement module_name: (_) @source name: (dotted_name (_) @definition.import @shorthand))
 (#set! spelled "{key} as {name}"))
(import_from_statement
  module_name: (_) @source
  name: (aliased_import name: (dotted_name (_) @imported) alias: (_) @definition.import))
(import_from_statement module_name: (_) @source (wildcard_import) @wildcard)
(future_import_statement name: (dotted_name (_) @definition.import))

; Types
(typed_parameter . (identifier) @typed type: (_) @type)
(typed_default_parameter name: (_) @typed type: (_) @type)
(assignment left: [(identifier) @typed (attribute attribute: (_) @typed)] type: (_) @type)
(function_definition name: (_) @typed return_type: (_) @type)
(assignment left: [(identifier) @valued (attribute attribute: (_) @valued)] right: (_) @value)
(call function: (_) @value) @result
(class_definition name: (_) @subtype superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

; Calls and signatures
(call function: [(identifier) @call (attribute attribute: (_) @call)] arguments: (argument_list) @list)
((call function: [(identifier) @call (attribute attribute: (_) @call)] arguments: (generator_expression) @list)
 (#set! sole))
[(list_splat) (dictionary_splat)] @spread
(function_definition name: (_) @signature parameters: (_) @list)
(parameters . [(identifier) (typed_parameter . (identifier))] @first)
[(default_parameter) (typed_default_parameter)] @optional
([(list_splat_pattern) (typed_parameter (list_splat_pattern))] @variadic (#set! keywords-follow))
[(dictionary_splat_pattern) (typed_parameter (dictionary_splat_pattern))] @variadic @named
((keyword_separator) @separator (#set! keywords-follow))
(positional_separator) @separator
((decorated_definition (decorator) @_decorator definition: (function_definition name: (_) @decorated))
 (#not-match? @_decorator "^@(\\w+\\.)?(staticmethod|classmethod|abstractmethod|override|final)$"))
((decorated_definition (decorator) @_decorator definition: (function_definition name: (_) @static))
 (#eq? @_decorator "@staticmethod"))
