"""Steps that remove false fixes."""
