(jsx_text) @string
(jsx_attribute . (property_identifier) @key)
; A tag in lower case is HTML's.
([(jsx_opening_element name: (identifier) @other)
  (jsx_closing_element name: (identifier) @other)
  (jsx_self_closing_element name: (identifier) @other)]
 (#match? @other "^[a-z]"))
