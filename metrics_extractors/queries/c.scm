(function_definition) @function
["if" "for" "while" "case" "?" "||"] @branch
(binary_expression "&&" @branch)
[(if_statement) (for_statement) (while_statement) (do_statement) (switch_statement)] @control
(comment) @comment
[(string_literal) (char_literal)] @string
(preproc_include) @import
