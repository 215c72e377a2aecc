"""The live board: who is where during the lab, and who is stuck. It runs no student code."""
