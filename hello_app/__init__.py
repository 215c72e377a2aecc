"""A small Flask app with one AI feature."""

from flask import Flask

from hello_app import views


def create_app() -> Flask:
    """Each call makes a fresh app, so no test can disturb another."""
    app = Flask(__name__)
    # A browser may send one byte of an article as six: a new line becomes %0D%0A.
    largest_request = 7 * views.LARGEST_ARTICLE
    app.config.update(MAX_CONTENT_LENGTH=largest_request, MAX_FORM_MEMORY_SIZE=largest_request)
    app.register_blueprint(views.pages)
    return app
