"""What a name means: lookup, classes, overloads, and the definitions that they lead to."""
