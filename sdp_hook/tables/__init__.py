"""Tables that people save and read: one reader, and safe CSV and Markdown writers."""
