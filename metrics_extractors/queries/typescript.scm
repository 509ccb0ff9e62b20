(public_field_definition) @function
(abstract_class_declaration) @scope
