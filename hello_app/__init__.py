"""A small Flask app with one AI feature."""

from flask import Flask

from hello_app import views


def create_app() -> Flask:
    """Each call makes a fresh app, so no test can disturb another."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 500_000  # bytes in one request
    app.register_blueprint(views.pages)
    return app
