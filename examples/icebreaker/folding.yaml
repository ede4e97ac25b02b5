# The serial port moves one byte at a time. regraft chooses all else.
format: 1
stages:
  receive_input_0: {WIDTH: 1}
  send_output_0: {WIDTH: 1}
