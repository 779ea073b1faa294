; What TypeScript's grammar writes in another way.
(formal_parameters (_) @definition.parameter)
(field_definition property: (_) @definition.field)
(field_definition property: (_) @valued value: (_) @value)
(class_declaration name: (_) @subtype (class_heritage (_) @base))
(method_definition (decorator) name: (_) @decorated)
(assignment_pattern) @optional
(rest_pattern) @variadic
[(object_pattern) (array_pattern) (assignment_pattern left: [(object_pattern) (array_pattern)])] @destructured
