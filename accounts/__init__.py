"""The user, and signing up and in through django-allauth."""
