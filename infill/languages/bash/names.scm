(variable_name) @name @namespace.variable
(command_name (word) @name)
(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
; In arithmetic, and as an array's index, a bare word is a variable.
(subscript index: (word) @name @namespace.variable)
((c_style_for_statement ["((" ";"] . (_) @name @namespace.variable) (#set! words "\\b([A-Za-z_]\\w*)"))
; `A=1 command` sets the environment of that command.
(command (variable_assignment name: (_) @key))

; A variable is global unless it is declared in a function. What that function calls is not followed.
(function_definition name: (_) @title @outside) @scope.function
((function_definition name: (_) @name @definition.function) (#set! in "file"))
([(variable_assignment name: [(variable_name) @definition.variable (subscript name: (_) @definition.variable)])
  (for_statement variable: (_) @definition.variable)]
 (#set! rule "assigns") (#set! in "file"))
((command name: (_) @_command argument: (word) @name @namespace.variable @definition.variable)
 (#any-of? @_command "read" "mapfile" "readarray" "getopts") (#set! rule "assigns") (#set! in "file"))
((declaration_command
   ["local" "declare" "typeset"]
   [(variable_name) @definition.variable @after (variable_assignment name: (variable_name) @definition.variable) @after]) @_all
 (#not-match? @_all "^\\w+ +-\\w*g"))
