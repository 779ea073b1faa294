; What holds in C and not in C++. `struct stat stat` names two things.
[(struct_specifier name: (_) @namespace.tag) (union_specifier name: (_) @namespace.tag) (enum_specifier name: (_) @namespace.tag)]
(variadic_parameter) @variadic
