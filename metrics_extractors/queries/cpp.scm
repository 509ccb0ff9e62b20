["catch" "and" "or"] @branch
