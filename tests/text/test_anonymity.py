import pytest

from tholos.text.anonymity import anonymise


@pytest.mark.parametrize(
    ("title", "said", "seen"),
    [
        ("Nurse", "As the nurse I think we should wait.", "I think we should wait."),
        ("Nurse", "as the nurse, staffing worries me.", "Staffing worries me."),
        ("Nurse", "Wait. Speaking as a senior nurse, it is risky.", "Wait. It is risky."),
        ("Nurse", "I think, as the nurse, that it is risky.", "I think that it is risky."),
        ("Nurse", "It is cheap, but as a nurse I object.", "It is cheap, but I object."),
        ("Nurse", "I'm a nurse, and I object.", "I object."),
        ("Nurse", "I am the nurse. Open it.", "Open it."),
        ("Nurse", "In my 20 years as a nurse I saw it fail.", "In my 20 years I saw it fail."),
        ("Nurse", "From a nurse's perspective, it is risky.", "It is risky."),
        ("Nurse", "We nurses object.", "We object."),
        ("Nurse", "**Nurse:** Open it.", "Open it."),
        ("Nurse", "Nurse here. Open it.", "Open it."),
        ("Nurse", "Open it.\n\n— The Nurse", "Open it."),
        ("Nurse", "🩺 Open it.", "Open it."),
        ("Nurse", "As a healthcare worker, I object.", "I object."),
        ("Nurse", "As someone who works nights, I object.", "I object."),
        ("Branch manager", "As the manager of this branch, I object.", "I object."),
        ("Head of planning", "As head of planning, my answer is no.", "My answer is no."),
        ("C++ (senior) dev", "As the C++ (senior) dev, I object.", "I object."),
        ("Nurse", "I've been a nurse for 20 years. Open it.", "Open it."),
        ("Nurse", "For a nurse like me, it is risky.", "For me, it is risky."),
        ("Nurse", "Nurse here! Open it.", "Open it."),
        ("Nurse", "I object (as a nurse) to it.", "I object to it."),
        ("Nurse", "**Nurse's view:** Open it.", "Open it."),
        ("Nurse, night shift", "As the nurse I think so.", "I think so."),
        ("Public health nurse (retired)", "As the nurse I think so.", "I think so."),
        ("Nurse", "Take it from a nurse: it is risky.", "It is risky."),
        ("Nurse", "Take it from a nurse who knows.", "Take it from a panelist who knows."),
        ("Nurse", "With my nurse's hat on, I object.", "I object."),
        ("Nurse", "A nurse myself, I object.", "I object."),
        ("Nurse", "This nurse thinks not.", "This panelist thinks not."),
        ("Nurse", "The nurse in me says no.", "The panelist in me says no."),
        ("Nurse", "My fellow nurses object.", "My fellow panelists object."),
        ("Nurse", "Those of us who are nurses object.", "Those of us who are panelists object."),
        ("Nurse", "I, a night nurse, object.", "I, a panelist, object."),
        ("Nurse", "My job as a nurse is hard.", "My job as a panelist is hard."),
        ("Nurse", "Having worked as a nurse, I object.", "Having worked as a panelist, I object."),
        ("Nurse", "I'm a nurse here and it hurts.", "I'm a panelist here and it hurts."),
        ("Nurse", "Being a nurse has taught me so.", "Being a panelist has taught me so."),
        ("Nurse", "No. - A concerned nurse", "No."),
        ("Engineer", "I happen to be an engineer.", "I happen to be a panelist."),
        ("护士", "作为一名护士，我反对。", "我反对。"),
        ("Медсестра", "Как медсестра, я против.", "Я против."),
        ("Enfermera jefe", "Como enfermera, creo que no.", "Creo que no."),
        ("Infirmière", "En tant qu'infirmière, je refuse.", "Je refuse."),
    ],
)
def test_self_identification_goes(title, said, seen):
    assert anonymise(said, title, emoji="🩺") == seen


@pytest.mark.parametrize(
    ("title", "said"),
    [
        ("City council member", "The city council should pay."),
        ("Council", "The city council should pay."),
        ("Nurse", "Nurses need breaks, and a nurse should be on site."),
        ("Nurse", "Hire staff such as a nurse, as well as a nurse I trust."),
        ("Nurse", "As a result, I object. As a first step, I would ask."),
        ("Nurse", "As the town grows, I expect more visits."),
        ("Master gardener", "We should hire someone as a gardener."),
        ("Garden coordinator", "Use the lot as a garden."),
        ("Garden coordinator", "As the garden grows, we should add plots."),
        ("Parent", "As parents arrive, the desk gets busy."),
        ("Farmer", "I'm against paying a farmer to run it."),
        ("Resident", "I am convinced every resident should get a plot."),
        ("Teacher", "I am worried that a teacher cannot supervise thirty children."),
        ("Nurse", "As a condition of any funding, I want an audit."),
        ("Nurse", "As a fallback if the grant fails, I would charge fees."),
        ("Water engineer", "As water is scarce in summer, we should ration it."),
        ("Parent", "As every parent knows, children need shade."),
        ("Gardener", "Hire one full time, as a gardener is needed daily."),
        ("Volunteer", "We volunteer on Saturdays."),
        ("Nurse", "Patients would rather hear it from a nurse, and they trust a nurse."),
        ("Nurse", "Funding for this nurse post is short. My nurse was kind."),
        ("Nurse", "The nurse, I believe, should decide. Being a nurse is hard."),
        ("???", "As ever, no."),
    ],
)
def test_content_stays(title, said):
    assert anonymise(said, title) == said
