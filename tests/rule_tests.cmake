add_test(NAME rules COMMAND regraft test)
