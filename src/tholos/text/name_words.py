"""Words that a list of people holds, and that need not name anybody in a text."""

HONORIFICS = frozenset(
    """dr dra prof professor mr mrs ms mx miss sir dame rev herr frau mme sr sra""".split()  # noqa: SIM905
)
LETTERS_AFTER = frozenset("""jr phd md msc bsc mph rn obe mbe frcp ii iii""".split())  # noqa: SIM905

# A person may be listed by their role, and an address may be an office's.
ROLES = frozenset(
    """admin advisor adviser analyst and anonymous assistant carer centre center chair clerk clinic
    clinician consultant contact coordinator councillor department director doctor editor engineer
    enquiries expert for group head hello hospital human info lab lead librarian library mail
    manager member nurse of office officer one owner panel panelist panellist parent participant
    patient person pharmacist physician rater reader representative research researcher resident
    respondent reviewer screener secretary senior service staff student support surgeon teacher team
    test the therapist three treasurer two university unnamed user volunteer worker""".split()  # noqa: SIM905
)

MONTHS = frozenset("""jan march april may june august""".split())  # noqa: SIM905

# Given names and surnames that are everyday English words too.
EVERYDAY = MONTHS | frozenset(
    """amber angel archer art ash autumn baker ball banks barber bass bath beach bean bear bell
    berry best bill bird bishop black block bond book booth branch brand bridge bridges bright brook
    brooks brown buck burden burns bush butcher butler call camp can cannon card care carol
    carpenter carter case cash castle chambers chance chase cherry child chip christian church clay
    cliff close coach cook cope cox crane cross crystal daily daisy dale dawn day dean dear don
    down drew drive duke early earnest east english fair faith farmer few field fields fine fish
    fisher flood flowers ford forest foster fox frank free french fresh friend frost gain gale
    gardener gates gay gene german glass gold golden good grace grant graves gray green grey grove
    guest guy hall hand hardy harmony harsh hazel head heath her high hill him holly home honey hood
    hope house how hunt hunter iris ivy jack jade job joy judge just justice key king knight lake
    lamb lane large last law lee light lily line link little lock long lord love low lower main
    major man mark marks marsh mason master max means melody mercy miles miller mills min money
    moody moon more moss much near new nice nick noble north not oak olive page pain park parks
    pat patience pay peace pearl penny people pike pine plant pool poor pope porter post potter
    power powers price pride prince prior rain ransom ray read reading real reason reed rest rice
    rich ring river rivers rob robin rock rose rush sage salt sandy say school sharp shepherd
    shore short silver simple sky sleep small smart snow son song soon south spring stand star
    still stone storm story strange street strong sue summer summers sun sunny swift tan than
    tower town true trust urban van victory violet wait walker wall walls ward water waters
    way weeks well wells west white wild will willing win winter wise wolf wood woods
    work worth yang year you young""".split()  # noqa: SIM905
)
