from tholos.store.database import open_database


def test_a_runs_decisions_leave_later_writes_waiting_for_the_disk(delphi):
    with open_database() as database:
        delphi()
        with database.reading() as one, database.reading() as other:
            modes = [each.exec_driver_sql("PRAGMA synchronous").scalar() for each in (one, other)]
    assert modes == [2, 2]  # FULL
