"""Send mail in the background, on a thread of its own, since a mail server may be slow."""

import logging

from tholos.errors import TholosError
from tholos.links.smtp import Session
from tholos.people import sender
from tholos.web.site import Site

LOOK_SECONDS = 3.0


def keep_sending(site: Site) -> None:
    """Until the server closes."""
    while site.relay and not site.closing.is_set():
        site.mail_due.clear()
        session = Session(site.relay)
        try:
            sender.take_back(site.database)
            while not site.closing.is_set():
                if not sender.send_next(site.database, site.mirror, session, site.url):
                    break
        except TholosError as error:  # such as a database that is restarting
            logging.getLogger(__name__).warning("Mail could not be sent: %s", error)
        except Exception:  # the other messages must still go
            logging.getLogger(__name__).exception("Sending mail met a bug")
        finally:
            session.close()
        if not site.closing.is_set():
            site.mail_due.wait(LOOK_SECONDS)
