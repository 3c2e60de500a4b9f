"""The page on which several agents' attempts at one prompt are compared."""
