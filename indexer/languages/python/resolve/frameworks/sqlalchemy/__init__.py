"""SQLAlchemy in both its styles, Flask-SQLAlchemy, SQLModel and Alembic."""
