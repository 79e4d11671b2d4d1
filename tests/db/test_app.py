from db.app import sql


def test_a_connection_that_breaks_after_the_last_statement_fails_nothing(app, database):
    with app.app_context():
        backend = sql("SELECT pg_backend_pid()").scalar()
        with app.app_context():
            assert database.value("SELECT pg_terminate_backend(%(pid)s, 30000)", pid=backend)
    assert database.value("SELECT 1") == 1


def test_a_pooled_connection_that_the_server_has_ended_is_not_used(app, database):
    with app.app_context():
        killer = sql("SELECT pg_backend_pid()").scalar()
        with app.app_context():
            idle = database.value("SELECT pg_backend_pid()")
        assert sql("SELECT pg_terminate_backend(%(pid)s, 30000)", pid=idle).scalar()
        with app.app_context():
            assert database.value("SELECT pg_backend_pid()") not in (idle, killer)
