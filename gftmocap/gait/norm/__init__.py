"""One person against a norm that is made of a laboratory's own controls."""
