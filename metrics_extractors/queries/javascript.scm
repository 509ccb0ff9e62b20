(field_definition) @function
