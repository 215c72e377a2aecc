"""Serve the app with: python -m flask --app startup run"""

from hello_app import create_app

app = create_app()
