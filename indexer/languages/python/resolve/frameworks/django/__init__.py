"""Django and Django REST framework. Each module with a `FRAMEWORK` knows one of their parts."""
