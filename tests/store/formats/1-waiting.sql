BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num TEXT PRIMARY KEY);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE drafts (
	run_id TEXT NOT NULL, 
	panelist TEXT NOT NULL, 
	round INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	typed TEXT NOT NULL, 
	page TEXT NOT NULL, 
	PRIMARY KEY (run_id, panelist, round, item), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "drafts" VALUES('4752baf929','p1',2,'i1','{"value": "8", "text": "Still so."}','one');
INSERT INTO "drafts" VALUES('4752baf929','p1',2,'i2','{"value": "3"}','one');
INSERT INTO "drafts" VALUES('4752baf929','p2',2,'i1','{"value": "4"}','one');
CREATE TABLE events (
	run_id TEXT NOT NULL, 
	seq INTEGER NOT NULL, 
	at TEXT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (run_id, seq), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "events" VALUES('4752baf929',1,'2026-12-25T15:30:02.549+00:00','{"type":"created","format":1,"release":"0.1.0","study":{"question":"How should the library open?","protocol":"delphi","context":"","language":null,"panel":[{"model":null,"base_url":null,"title":"Panelist 1","background":"","beliefs":[],"emoji":"","kind":"human","group":"users","evidence":[]},{"model":null,"base_url":null,"title":"Panelist 2","background":"","beliefs":[],"emoji":"","kind":"human","group":"users","evidence":[]},{"model":null,"base_url":null,"title":"Panelist 3","background":"","beliefs":[],"emoji":"","kind":"human","group":"users","evidence":[]},{"model":null,"base_url":null,"title":"Librarian","background":"","beliefs":[],"emoji":"","kind":"model","group":null,"evidence":[]}],"rounds":[2,2],"consensus":{"rule":"percent","agree":null,"threshold":null,"quantile":7,"count_unable":false,"every_group":false},"quorum":null,"words":null,"prompts":{},"embeddings":false,"review":false,"turns":"parallel","evidence":[],"search":null,"kind":"open","items":[{"id":"","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":null,"unit":null,"options":[]},{"id":"","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":null,"unit":null,"options":[]}],"scale":{"low":1,"high":9,"labels":{}},"distill":null,"retire":false,"propose":false,"reword":false,"consent":"Two short rounds.","background":[{"id":"","text":"Your role?","kind":"open","section":null,"help":"","scale":null,"unit":null,"options":[]}],"erase_answers":true,"screening":null,"model":["fake"],"base_url":"http://127.0.0.1:43137/v1","send_key":true,"facilitator":{"model":null,"base_url":null},"context_window":null,"temperature":null,"seed":1,"concurrency":16,"timeout":300.0,"max_cost":null,"max_tokens":null},"seed":1}');
INSERT INTO "events" VALUES('4752baf929',2,'2026-12-25T15:30:04.476+00:00','{"type":"profiled","model":"fake at http://127.0.0.1:43137/v1","profile":{"window":8192,"guided":false,"reasoning_tokens":0,"longest_reply":null,"takes_schema":true,"streams":true,"takes_max_tokens":true,"prices":null}}');
INSERT INTO "events" VALUES('4752baf929',3,'2026-12-25T15:30:06.361+00:00','{"type":"seated","panel":[{"id":"p1","title":"Panelist 1","emoji":"👤","background":"","beliefs":[],"kind":"human","group":"users"},{"id":"p2","title":"Panelist 2","emoji":"👤","background":"","beliefs":[],"kind":"human","group":"users"},{"id":"p3","title":"Panelist 3","emoji":"👤","background":"","beliefs":[],"kind":"human","group":"users"},{"id":"p4","title":"Librarian","emoji":"🦉","background":"","beliefs":[],"kind":"model","group":null}],"disputes":[],"fulfils":0}');
INSERT INTO "events" VALUES('4752baf929',4,'2026-12-25T15:30:06.388+00:00','{"type":"round_opened","round":1,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{}}');
INSERT INTO "events" VALUES('4752baf929',5,'2026-12-25T15:30:06.531+00:00','{"type":"called","key":{"round":1,"purpose":"answer","panelist":"p4","item":"i1","part":"to i2"},"attempt":1,"model":"fake at http://127.0.0.1:43137/v1","messages":[["system","This is a role play. You are one panelist in a Delphi study: the panel answers in rounds, and a facilitator reports on the answers without saying who gave which.\n\nQuestion: How should the library open?\n\nBe concrete and civil. Do not name your role or say who you are, and invent no sources, figures or personal history. Disagreement is useful: change your view for a better reason, never to join a majority. Write in the language of the question.\n\nYour role: Librarian."],["user","Round 1. Answer each item from your role. Where you are shown your last answer and the panel''s, keep or revise yours, and say why.\n\nq1: Open on Sundays.\nValue: a whole number from 1 to 9 (1 = strongly disagree; 9 = strongly agree).\n\nq2: Close on Mondays.\nValue: a whole number from 1 to 9 (1 = strongly disagree; 9 = strongly agree).\n\nReply with JSON only, with a field for each item: {\"q1\": {\"reason\": \"at most 40 words\", \"value\": ...}, ...}. The value is null if you are unable to score the item. For an item answered in words, \"reason\" is your answer."]],"reply_schema":{"type":"object","properties":{"q1":{"type":"object","properties":{"reason":{"type":"string"},"value":{"anyOf":[{"type":"integer","enum":[1,2,3,4,5,6,7,8,9]},{"type":"null"}]}},"required":["reason","value"],"additionalProperties":false},"q2":{"type":"object","properties":{"reason":{"type":"string"},"value":{"anyOf":[{"type":"integer","enum":[1,2,3,4,5,6,7,8,9]},{"type":"null"}]}},"required":["reason","value"],"additionalProperties":false}},"required":["q1","q2"],"additionalProperties":false},"outline":null,"sources":[],"reply":"{\"q1\": {\"reason\": \"Text1 fee local share season harvest seed grant share soil plot local.\", \"value\": 1}, \"q2\": {\"reason\": \"Text3 compost council shed shade grant water plot local season compost cost.\", \"value\": 4}}","error":null,"input_tokens":256,"output_tokens":54,"cost":null,"seconds":0.127}');
INSERT INTO "events" VALUES('4752baf929',6,'2026-12-25T15:30:06.531+00:00','{"type":"answered","round":1,"answer":{"id":"A1.1/i1","panelist":"p4","item":"i1","status":"answered","value":1,"text":"Text1 fee local share season harvest seed grant share soil plot local.","revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}}');
INSERT INTO "events" VALUES('4752baf929',7,'2026-12-25T15:30:06.531+00:00','{"type":"answered","round":1,"answer":{"id":"A1.1/i2","panelist":"p4","item":"i2","status":"answered","value":4,"text":"Text3 compost council shed shade grant water plot local season compost cost.","revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}}');
INSERT INTO "events" VALUES('4752baf929',8,'2026-12-25T15:30:06.538+00:00','{"type":"status_changed","status":"waiting","error":null}');
INSERT INTO "events" VALUES('4752baf929',9,'2026-12-25T15:30:07.248+00:00','{"type":"consented","panelist":"p1","background":[{"id":"p1/b1","panelist":"p1","item":"b1","status":"answered","value":null,"text":"Teacher","revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}]}');
INSERT INTO "events" VALUES('4752baf929',10,'2026-12-25T15:30:07.263+00:00','{"type":"submitted","round":1,"panelist":"p1","answers":[{"id":"A1.2/i1","panelist":"p1","item":"i1","status":"answered","value":9,"text":"My children need it.","revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null},{"id":"A1.2/i2","panelist":"p1","item":"i2","status":"answered","value":3,"text":null,"revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}],"finished":true}');
INSERT INTO "events" VALUES('4752baf929',11,'2026-12-25T15:30:07.271+00:00','{"type":"consented","panelist":"p2","background":[]}');
INSERT INTO "events" VALUES('4752baf929',12,'2026-12-25T15:30:07.275+00:00','{"type":"submitted","round":1,"panelist":"p2","answers":[{"id":"A1.4/i1","panelist":"p2","item":"i1","status":"answered","value":2,"text":null,"revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null},{"id":"A1.4/i2","panelist":"p2","item":"i2","status":"unable","value":null,"text":null,"revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}],"finished":true}');
INSERT INTO "events" VALUES('4752baf929',13,'2026-12-25T15:30:07.283+00:00','{"type":"consented","panelist":"p3","background":[]}');
INSERT INTO "events" VALUES('4752baf929',14,'2026-12-25T15:30:07.289+00:00','{"type":"submitted","round":1,"panelist":"p3","answers":[{"id":"A1.3/i1","panelist":"p3","item":"i1","status":"answered","value":5,"text":null,"revised":null,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}],"finished":false}');
INSERT INTO "events" VALUES('4752baf929',15,'2026-12-25T15:30:07.289+00:00','{"type":"collected","round":1,"by":"owner"}');
INSERT INTO "events" VALUES('4752baf929',16,'2026-12-25T15:30:07.289+00:00','{"type":"status_changed","status":"running","error":null}');
INSERT INTO "events" VALUES('4752baf929',17,'2026-12-25T15:30:07.306+00:00','{"type":"round_closed","round":1,"counted":["A1.1/i1","A1.2/i1","A1.3/i1","A1.4/i1","A1.1/i2","A1.2/i2","A1.4/i2"]}');
INSERT INTO "events" VALUES('4752baf929',18,'2026-12-25T15:30:07.313+00:00','{"type":"planned","round":2,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{},"message":"","rewritten":{},"reinvite":true,"approved":false}');
INSERT INTO "events" VALUES('4752baf929',19,'2026-12-25T15:30:07.315+00:00','{"type":"status_changed","status":"waiting","error":null}');
INSERT INTO "events" VALUES('4752baf929',20,'2026-12-25T15:30:07.333+00:00','{"type":"planned","round":2,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{},"message":"","rewritten":{"A1.2/i1":"Families gain."},"reinvite":true,"approved":false}');
INSERT INTO "events" VALUES('4752baf929',21,'2026-12-25T15:30:07.342+00:00','{"type":"planned","round":2,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{},"message":"Think again.","rewritten":{"A1.2/i1":"Families gain."},"reinvite":true,"approved":false}');
INSERT INTO "events" VALUES('4752baf929',22,'2026-12-25T15:30:07.346+00:00','{"type":"planned","round":2,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{},"message":"Think again.","rewritten":{"A1.2/i1":"Families gain."},"reinvite":true,"approved":true}');
INSERT INTO "events" VALUES('4752baf929',23,'2026-12-25T15:30:07.346+00:00','{"type":"closing_set","round":2,"deadline":"2999-01-01T00:00:00Z","when_all_in":true}');
INSERT INTO "events" VALUES('4752baf929',24,'2026-12-25T15:30:07.346+00:00','{"type":"status_changed","status":"running","error":null}');
INSERT INTO "events" VALUES('4752baf929',25,'2026-12-25T15:30:07.393+00:00','{"type":"round_opened","round":2,"items":[{"id":"i1","text":"Open on Sundays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]},{"id":"i2","text":"Close on Mondays.","kind":"rating","section":null,"help":"","scale":{"low":1,"high":9,"labels":{}},"unit":null,"options":[]}],"origins":{}}');
INSERT INTO "events" VALUES('4752baf929',26,'2026-12-25T15:30:07.457+00:00','{"type":"called","key":{"round":2,"purpose":"answer","panelist":"p4","item":"i1","part":"to i2"},"attempt":1,"model":"fake at http://127.0.0.1:43137/v1","messages":[["system","This is a role play. You are one panelist in a Delphi study: the panel answers in rounds, and a facilitator reports on the answers without saying who gave which.\n\nQuestion: How should the library open?\n\nBe concrete and civil. Do not name your role or say who you are, and invent no sources, figures or personal history. Disagreement is useful: change your view for a better reason, never to join a majority. Write in the language of the question.\n\nYour role: Librarian."],["user","A note from the facilitator: Think again.\n\nRound 2. Answer each item from your role. Where you are shown your last answer and the panel''s, keep or revise yours, and say why.\n\nq1: Open on Sundays.\nValue: a whole number from 1 to 9 (1 = strongly disagree; 9 = strongly agree).\nYour last answer: 1. Text1 fee local share season harvest seed grant share soil plot local.\nThe panel: 4 answered; median 3.5, middle half 1.75 to 6; 1 gave 1, 1 gave 2, 1 gave 5, 1 gave 9\nHigher: Families gain.\n\nq2: Close on Mondays.\nValue: a whole number from 1 to 9 (1 = strongly disagree; 9 = strongly agree).\nYour last answer: 4. Text3 compost council shed shade grant water plot local season compost cost.\nThe panel: 2 answered; median 3.5, middle half 3.25 to 3.75; 1 gave 3, 1 gave 4; 1 unable to score\n\nReply with JSON only, with a field for each item: {\"q1\": {\"reason\": \"at most 40 words\", \"value\": ...}, ...}. The value is null if you are unable to score the item. For an item answered in words, \"reason\" is your answer."]],"reply_schema":{"type":"object","properties":{"q1":{"type":"object","properties":{"reason":{"type":"string"},"value":{"anyOf":[{"type":"integer","enum":[1,2,3,4,5,6,7,8,9]},{"type":"null"}]}},"required":["reason","value"],"additionalProperties":false},"q2":{"type":"object","properties":{"reason":{"type":"string"},"value":{"anyOf":[{"type":"integer","enum":[1,2,3,4,5,6,7,8,9]},{"type":"null"}]}},"required":["reason","value"],"additionalProperties":false}},"required":["q1","q2"],"additionalProperties":false},"outline":null,"sources":["A1.1/i1","A1.2/i1","A1.1/i2"],"reply":"{\"q1\": {\"reason\": \"Text5 grant should every fair should plan plot seed fair grant plan.\", \"value\": 2}, \"q2\": {\"reason\": \"Text7 school volunteer grant soil council shed water harvest water rota soil.\", \"value\": 4}}","error":null,"input_tokens":369,"output_tokens":54,"cost":null,"seconds":0.035}');
INSERT INTO "events" VALUES('4752baf929',27,'2026-12-25T15:30:07.457+00:00','{"type":"answered","round":2,"answer":{"id":"A2.2/i1","panelist":"p4","item":"i1","status":"answered","value":2,"text":"Text5 grant should every fair should plan plot seed fair grant plan.","revised":true,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}}');
INSERT INTO "events" VALUES('4752baf929',28,'2026-12-25T15:30:07.457+00:00','{"type":"answered","round":2,"answer":{"id":"A2.2/i2","panelist":"p4","item":"i2","status":"answered","value":4,"text":"Text7 school volunteer grant soil council shed water harvest water rota soil.","revised":false,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}}');
INSERT INTO "events" VALUES('4752baf929',29,'2026-12-25T15:30:07.477+00:00','{"type":"status_changed","status":"waiting","error":null}');
INSERT INTO "events" VALUES('4752baf929',30,'2026-12-25T15:30:07.518+00:00','{"type":"submitted","round":2,"panelist":"p1","answers":[{"id":"A2.1/i1","panelist":"p1","item":"i1","status":"answered","value":8,"text":"Still so.","revised":true,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null},{"id":"A2.1/i2","panelist":"p1","item":"i2","status":"answered","value":3,"text":null,"revised":false,"error":null,"citations":[],"takes_up":null,"move":null,"novelty":null}],"finished":true}');
INSERT INTO "events" VALUES('4752baf929',31,'2026-12-25T15:30:07.528+00:00','{"type":"withdrew","panelist":"p3","erased":null}');
CREATE TABLE mails (
	run_id TEXT NOT NULL, 
	mailing TEXT NOT NULL, 
	panelist TEXT NOT NULL, 
	round INTEGER NOT NULL, 
	purpose TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	body TEXT NOT NULL, 
	state TEXT NOT NULL, 
	error TEXT, 
	attempts INTEGER NOT NULL, 
	due FLOAT NOT NULL, 
	changed FLOAT NOT NULL, 
	created FLOAT, 
	base_url TEXT, 
	sent_to TEXT, 
	claim TEXT, 
	owner_host TEXT, 
	owner_pid INTEGER, 
	owner_started FLOAT, 
	heartbeat FLOAT, 
	PRIMARY KEY (run_id, mailing, panelist), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
CREATE TABLE people (
	run_id TEXT NOT NULL, 
	panelist TEXT NOT NULL, 
	name TEXT NOT NULL, 
	email TEXT NOT NULL, 
	about TEXT NOT NULL, 
	token TEXT, 
	PRIMARY KEY (run_id, panelist), 
	FOREIGN KEY(run_id) REFERENCES runs (id), 
	UNIQUE (token)
);
INSERT INTO "people" VALUES('4752baf929','p1','Ada Quill','ada@example.org','','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');
INSERT INTO "people" VALUES('4752baf929','p2','Bo Marlowe','bo@example.org','','bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb');
INSERT INTO "people" VALUES('4752baf929','p3','Cy Okafor','cy@example.org','','cccccccccccccccccccccccccccccccc');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	protocol TEXT NOT NULL, 
	question TEXT NOT NULL, 
	status TEXT NOT NULL, 
	last_seq INTEGER NOT NULL, 
	epoch INTEGER NOT NULL, 
	owner_host TEXT, 
	owner_pid INTEGER, 
	owner_started FLOAT, 
	heartbeat FLOAT, 
	edition TEXT, 
	PRIMARY KEY (number), 
	UNIQUE (id)
);
INSERT INTO "runs" VALUES(1,'4752baf929','2026-12-25T15:30:02.549+00:00','delphi','How should the library open?','waiting',31,3,NULL,NULL,NULL,NULL,'a9a7cb0f6ad8e0c5');
COMMIT;
