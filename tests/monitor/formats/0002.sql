-- A store of format 0002, filled with simulated data. Never change it.
BEGIN TRANSACTION;
CREATE TABLE alerts (
	round_id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	as_of DATE NOT NULL, 
	date DATE NOT NULL, 
	price DOUBLE, 
	lower_80 DOUBLE, 
	upper_80 DOUBLE, 
	lower_95 DOUBLE, 
	upper_95 DOUBLE, 
	expected DOUBLE, 
	alps DOUBLE, 
	phase TEXT, 
	ifpa DOUBLE, 
	p_alert DOUBLE, 
	p_crisis DOUBLE, 
	stress_price DOUBLE, 
	alert_price DOUBLE, 
	crisis_price DOUBLE, 
	usual DOUBLE, 
	above_usual DOUBLE, 
	abnormal DOUBLE, 
	risk DOUBLE, 
	provisional_alps DOUBLE, 
	peer_gap DOUBLE, 
	provisional_phase TEXT, 
	history INTEGER, 
	doubtful BOOLEAN, 
	model TEXT, 
	note TEXT, 
	CONSTRAINT pk_alerts PRIMARY KEY (round_id, series_id, step)
);
INSERT INTO "alerts" VALUES(1,1,0,'2023-04-15','2023-04-01',104.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-49.0196078431372,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(1,1,1,'2023-04-15','2023-05-01',104.0,1.02744722958261476715e+02,1.05270613308226430144e+02,1.01950391948077921709e+02,1.06090813319368663773e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(1,2,0,'2023-04-15','2023-04-01',204.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,96.1538461538463,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(1,2,1,'2023-04-15','2023-05-01',204.0,2.02097767705468385197e+02,2.05920136934169363475e+02,2.00891305539600210743e+02,2.07156799983046283845e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(7,1,0,'2023-05-15','2023-05-01',105.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-4.87804878048780281556e+01,NULL,5,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(7,1,1,'2023-05-15','2023-06-01',105.0,9.14047090640770676372e+01,1.20617417996168967424e+02,8.37998411227106458892e+01,1.31563495255984548744e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,5,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(7,2,0,'2023-05-15','2023-05-01',205.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,9.52380952380955250226e+01,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(7,2,1,'2023-05-15','2023-06-01',205.0,1.87966753559461835715e+02,2.23576771977953598019e+02,1.77829336386838946287e+02,2.36322087535553805527e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,1,0,'2023-05-15','2023-05-01',105.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-5.80083974808396902762e+01,NULL,5,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,1,1,'2023-05-15','2023-06-01',105.0,9.37517704556692876849e+01,1.17597779182348261884e+02,8.73276749873779323252e+01,1.26248637692386964201e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,5,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,2,0,'2023-05-15','2023-05-01',205.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.45537450265581647101e+01,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,2,1,'2023-05-15','2023-06-01',205.0,2.03371017653262157413e+02,2.06642030339104735506e+02,2.02336681445866020103e+02,2.07698375300494092248e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,3,0,'2023-05-15','2023-05-01',305.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.07887443860254222732e+02,NULL,3,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(11,3,1,'2023-05-15','2023-06-01',305.0,3.02830453196717428463e+02,3.07185089934040888703e+02,3.01416473157285395249e+02,3.08626131231578767718e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,3,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,1,0,'2023-06-15','2023-05-01',105.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,-5.80083974808396902762e+01,NULL,5,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,1,1,'2023-06-15','2023-07-01',105.0,8.94532443247860129496e+01,1.23248743890948560416e+02,80.9094627443408,1.36263418715768722219e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,5,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,2,0,'2023-06-15','2023-05-01',205.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.45537450265581647101e+01,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,2,1,'2023-06-15','2023-07-01',205.0,2.02700068187052551138e+02,2.07326027938082063433e+02,2.01243658831086293038e+02,2.08826455671200278624e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,3,0,'2023-06-15','2023-06-01',306.0,NULL,NULL,NULL,NULL,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,NULL,'Too little history: ALPS needs 36 monthly prices.');
INSERT INTO "alerts" VALUES(14,3,1,'2023-06-15','2023-07-01',306.0,3.03943707586041739427e+02,3.08070203998196291196e+02,3.0263672403293389835e+02,3.09400652875855939781e+02,NULL,NULL,'unknown',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4,0,'naive','Too little history: ALPS needs 36 monthly prices.');
CREATE TABLE deliveries (
	digest_id INTEGER NOT NULL, 
	target TEXT NOT NULL, 
	delivered_at DATETIME, 
	problem TEXT, 
	CONSTRAINT pk_deliveries PRIMARY KEY (digest_id, target)
);
INSERT INTO "deliveries" VALUES(1,'HOOK',NULL,NULL);
CREATE TABLE digests (
	id INTEGER NOT NULL, 
	made_at DATETIME NOT NULL, 
	title TEXT NOT NULL, 
	body TEXT NOT NULL, 
	CONSTRAINT pk_digests PRIMARY KEY (id)
);
INSERT INTO "digests" VALUES(1,'2027-01-02 09:18:46.000000','Simulated','A simulated digest.');
CREATE TABLE endings (
	series_id INTEGER NOT NULL, 
	date DATE NOT NULL, 
	load_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	ended_by INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	CONSTRAINT pk_endings PRIMARY KEY (series_id, date, load_id, position)
)
 WITHOUT ROWID

;
INSERT INTO "endings" VALUES(1,'2023-02-15',1,0,5,'revised');
INSERT INTO "endings" VALUES(2,'2023-02-15',1,0,5,'withdrawn');
CREATE TABLE files (
	load_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	CONSTRAINT pk_files PRIMARY KEY (load_id, position)
);
INSERT INTO "files" VALUES(4,0,'cpi.csv',X'646174652C6370690A323032332D30312D30312C3130300A323032332D30322D30312C3130310A323032332D30332D30312C3130320A');
CREATE TABLE inflation (
	round_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	month DATE, 
	basket TEXT, 
	sentiment DOUBLE, 
	predicted DOUBLE, 
	predicted_yoy DOUBLE, 
	model TEXT, 
	CONSTRAINT pk_inflation PRIMARY KEY (round_id, position)
);
CREATE TABLE lapsed (
	lineage INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	date DATE NOT NULL, 
	PRIMARY KEY (lineage, series_id, date)
)
 WITHOUT ROWID

;
INSERT INTO "lapsed" VALUES(6,3,'2023-03-15');
CREATE TABLE loads (
	id INTEGER NOT NULL, 
	seen_at DATETIME NOT NULL, 
	source TEXT NOT NULL, 
	holds TEXT NOT NULL, 
	file TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	lineage INTEGER NOT NULL, 
	added BIGINT NOT NULL, 
	revised BIGINT NOT NULL, 
	withdrawn BIGINT NOT NULL, 
	relabelled BIGINT NOT NULL, 
	rejected BIGINT NOT NULL, 
	details JSON NOT NULL, 
	latest DATE, 
	CONSTRAINT pk_loads PRIMARY KEY (id)
);
INSERT INTO "loads" VALUES(1,'2027-01-02 09:18:21.000000','prices','prices','prices.csv','5552851bf7495a412452ab50575dcfb0ae555a269f5e939fbac4427b95f56428','addition',1,8,0,0,0,1,'{"options": {}, "labels": {"country": "Simulated", "commodity": "Maize"}, "final": [2, "2023-04-15"]}','2023-04-15');
INSERT INTO "loads" VALUES(2,'2027-01-02 09:18:21.000000','posts','posts','posts.csv','1813288bcff6dd8106520588197f5d472dd944c449c3610eb1b1271b05d0e554','addition',2,1,0,0,0,0,'{"reading": {"timezone": "UTC"}, "size": 0, "final": null}','2023-05-20');
INSERT INTO "loads" VALUES(3,'2027-01-02 09:18:21.000000','news','articles','news.csv','ac3e4dc8c0d2b099482efa2a4345ebfff230c33630ffe88613a8efafbcbd0e8d','addition',3,1,0,0,0,0,'{"reading": {"timezone": "UTC"}, "size": 0, "final": null}','2023-05-02');
INSERT INTO "loads" VALUES(4,'2027-01-02 09:18:24.000000','cpi','cpi','cpi.csv','972b2e8937596aee3d7c6b656edcd1e21b7281e4167976941f1a78e87a177699','vintage',4,3,0,0,0,0,'{}','2023-03-01');
INSERT INTO "loads" VALUES(5,'2027-01-02 09:18:43.000000','prices','prices','prices.csv','546e3c691458e0cde33034cd081c3decb324de6bece8b7056f53aedf7598a7a1','vintage',1,2,1,1,0,1,'{"options": {}, "labels": {"country": "Simulated", "commodity": "Maize"}, "final": [2, "2023-05-15"]}','2023-05-15');
INSERT INTO "loads" VALUES(6,'2027-01-02 16:26:38.000000','prices','prices','latest.csv','b3bfa625d3a3258ac04db610cc9ec011d4b30a901651e387abcfe8a1ae5b520d','addition',6,3,0,0,0,0,'{"reading": "c462c25e7ba1eef47edc08d45e49462aa042d234e1470dc30597a2eb2996753e", "labels": {"country": "Simulated", "market": "Lira", "commodity": "Maize"}, "closed": true, "rank": 6, "final": [3, "2023-05-15"], "due": null}','2023-05-15');
INSERT INTO "loads" VALUES(7,'2027-01-02 16:27:06.000000','prices','prices','latest.csv','4cbd4f3e89fb069e27ea34ac7552bdb8514ba8245df2d7c1657c916af25448b6','vintage',6,1,0,0,0,0,'{"reading": "c462c25e7ba1eef47edc08d45e49462aa042d234e1470dc30597a2eb2996753e", "labels": {"country": "Simulated", "market": "Lira", "commodity": "Maize"}, "closed": true, "rank": 7, "final": [3, "2023-06-15"], "due": null}','2023-06-15');
INSERT INTO "loads" VALUES(8,'2027-01-02 16:27:07.000000','prices','prices','extract.csv','bbbfaffdf6b5a2d53190545e29cf27c5f51d02d04083176f76f427082b32c131','addition',8,0,0,0,0,0,'{"reading": "c462c25e7ba1eef47edc08d45e49462aa042d234e1470dc30597a2eb2996753e", "labels": {"country": "Simulated", "market": "Lira", "commodity": "Maize"}, "closed": true, "rank": 8, "final": [3, "2023-06-15"], "due": null}','2023-06-15');
CREATE TABLE news (
	round_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	id TEXT, 
	date DATE, 
	baskets TEXT, 
	direction INTEGER, 
	sentiment DOUBLE, 
	score DOUBLE, 
	copy_of TEXT, 
	outlook INTEGER, 
	statements INTEGER, 
	CONSTRAINT pk_news PRIMARY KEY (round_id, position)
);
INSERT INTO "news" VALUES(4,0,'a1','2023-05-02','food',1,0.8,3.0,NULL,0,1);
CREATE TABLE nowcasts (
	round_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	date DATE, 
	commodity TEXT, 
	nowcast DOUBLE, 
	lower_80 DOUBLE, 
	upper_80 DOUBLE, 
	quotes INTEGER, 
	CONSTRAINT pk_nowcasts PRIMARY KEY (round_id, position)
);
INSERT INTO "nowcasts" VALUES(3,0,'2023-05-20','Maize',1.51858734246226703135e+02,1.0785451446761037175e+02,2.13816503469509768811e+02,1);
INSERT INTO "nowcasts" VALUES(9,0,'2023-05-20','Maize',1.38198670107916086633e+02,9.70770021155419442476e+01,1.96739413078135299889e+02,1);
INSERT INTO "nowcasts" VALUES(13,0,'2023-05-20','Maize',1.71956546832672074742e+02,9.30250178164950369819e+01,3.17861309706449787879e+02,1);
INSERT INTO "nowcasts" VALUES(16,0,'2023-05-20','Maize',1.71956546832672074742e+02,9.30250178164950369819e+01,3.17861309706449787879e+02,1);
CREATE TABLE prices (
	series_id INTEGER NOT NULL, 
	date DATE NOT NULL, 
	load_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	price DOUBLE NOT NULL, 
	"row" INTEGER NOT NULL, 
	CONSTRAINT pk_prices PRIMARY KEY (series_id, date, load_id, position)
)
 WITHOUT ROWID

;
INSERT INTO "prices" VALUES(1,'2023-01-15',1,0,101.0,3);
INSERT INTO "prices" VALUES(1,'2023-02-15',1,0,102.0,5);
INSERT INTO "prices" VALUES(1,'2023-02-15',5,0,120.0,5);
INSERT INTO "prices" VALUES(1,'2023-03-15',1,0,103.0,7);
INSERT INTO "prices" VALUES(1,'2023-04-15',1,0,104.0,9);
INSERT INTO "prices" VALUES(1,'2023-05-15',5,0,105.0,10);
INSERT INTO "prices" VALUES(2,'2023-01-15',1,0,201.0,4);
INSERT INTO "prices" VALUES(2,'2023-02-15',1,0,202.0,6);
INSERT INTO "prices" VALUES(2,'2023-03-15',1,0,203.0,8);
INSERT INTO "prices" VALUES(2,'2023-04-15',1,0,204.0,10);
INSERT INTO "prices" VALUES(2,'2023-05-15',5,0,205.0,11);
INSERT INTO "prices" VALUES(3,'2023-03-15',6,0,303.0,2);
INSERT INTO "prices" VALUES(3,'2023-04-15',6,0,304.0,3);
INSERT INTO "prices" VALUES(3,'2023-05-15',6,0,305.0,4);
INSERT INTO "prices" VALUES(3,'2023-06-15',7,0,306.0,4);
CREATE TABLE pricevane_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT pricevane_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "pricevane_version" VALUES('0002');
CREATE TABLE quality (
	round_id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	dqi DOUBLE, 
	length DOUBLE, 
	completeness DOUBLE, 
	interval DOUBLE, 
	freshness DOUBLE, 
	duplicates DOUBLE, 
	count DOUBLE, 
	frequency TEXT, 
	interval_days DOUBLE, 
	prices INTEGER, 
	first_date DATE, 
	last_date DATE, 
	live BOOLEAN, 
	CONSTRAINT pk_quality PRIMARY KEY (round_id, series_id)
);
INSERT INTO "quality" VALUES(1,1,5.06613308682552609951e-01,0.0659479808350445,1.0,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-01-01','2023-04-01',1);
INSERT INTO "quality" VALUES(1,2,5.06613308682552609951e-01,0.0659479808350445,1.0,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-01-01','2023-04-01',1);
INSERT INTO "quality" VALUES(7,1,0.514269105302455,0.0823750855578371,1.0,4.23582732605413680992e-01,1.0,1.0,8.33333333333333287074e-02,'month',30.0,5,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(7,2,4.93755940178366825588e-01,0.0823750855578371,0.8,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(11,1,0.514269105302455,0.0823750855578371,1.0,4.23582732605413680992e-01,1.0,1.0,8.33333333333333287074e-02,'month',30.0,5,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(11,2,4.93755940178366825588e-01,0.0823750855578371,0.8,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(11,3,5.01606545411969140246e-01,0.0500684462696783,1.0,4.23582732605413680992e-01,1.0,1.0,0.05,'month',30.0,3,'2023-03-01','2023-05-01',1);
INSERT INTO "quality" VALUES(14,1,0.514269105302455,0.0823750855578371,1.0,4.23582732605413680992e-01,1.0,1.0,8.33333333333333287074e-02,'month',30.0,5,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(14,2,4.93755940178366825588e-01,0.0823750855578371,0.8,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-01-01','2023-05-01',1);
INSERT INTO "quality" VALUES(14,3,5.0678179180791449454e-01,6.70431211498973278484e-02,1.0,4.18025683734364550403e-01,1.0,1.0,6.66666666666666657414e-02,'month',31.0,4,'2023-03-01','2023-06-01',1);
CREATE TABLE quotes (
	round_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	id TEXT, 
	time DATETIME, 
	author TEXT, 
	commodity TEXT, 
	price DOUBLE, 
	unit TEXT, 
	currency TEXT, 
	status TEXT, 
	variety TEXT, 
	kind TEXT, 
	tense TEXT, 
	place TEXT, 
	low DOUBLE, 
	high DOUBLE, 
	followers BIGINT, 
	text_hash TEXT, 
	unit_stated BOOLEAN, 
	CONSTRAINT pk_quotes PRIMARY KEY (round_id, position)
);
INSERT INTO "quotes" VALUES(15,0,'p1','2023-05-20 08:00:00.000000','3473e28ccafa3b90','maize',110.0,'kg','UGX','accepted',NULL,'unknown','present',NULL,NULL,NULL,NULL,'1f85897a6937e7a6',1);
CREATE TABLE rejects (
	load_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	"row" INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	date TEXT, 
	price TEXT, 
	CONSTRAINT pk_rejects PRIMARY KEY (load_id, position)
);
INSERT INTO "rejects" VALUES(1,0,2,'zero price','2023-01-15','0');
INSERT INTO "rejects" VALUES(5,0,2,'zero price','2023-01-15','0');
CREATE TABLE reserves (
	load_id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	date DATE NOT NULL, 
	position INTEGER NOT NULL, 
	price DOUBLE NOT NULL, 
	"row" INTEGER NOT NULL, 
	PRIMARY KEY (load_id, series_id, date, position)
)
 WITHOUT ROWID

;
INSERT INTO "reserves" VALUES(8,3,'2023-05-15',0,305.0,2);
INSERT INTO "reserves" VALUES(8,3,'2023-06-15',0,306.0,3);
CREATE TABLE rounds (
	id INTEGER NOT NULL, 
	issued_at DATETIME NOT NULL, 
	signal TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	release TEXT NOT NULL, 
	last_load INTEGER NOT NULL, 
	settings JSON NOT NULL, 
	CONSTRAINT pk_rounds PRIMARY KEY (id)
);
INSERT INTO "rounds" VALUES(1,'2027-01-02 09:18:43.000000','prices','a6b01f33418a5dfab947b1abd7d35e599c42c3a8e1eaff9beca57483b5b744d9','0.1.0.dev0',4,'{"horizon": 1, "model": "naive", "max_age": null, "covariate_lag": 0, "holidays": null, "aliases": null}');
INSERT INTO "rounds" VALUES(2,'2027-01-02 09:18:43.000000','quotes','355fdd9800750cbf5a6354cfedcc63d5ca0b5609fe98a505082c115a37d20c41','0.1.0.dev0',4,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(3,'2027-01-02 09:18:43.000000','nowcasts','50d53f9806ea017232a7cd81c328bcc4047c37e2b6deb91d8883b1d0bfbe8b75','0.1.0.dev0',4,'{"timezone": "UTC", "aliases": null}');
INSERT INTO "rounds" VALUES(4,'2027-01-02 09:18:43.000000','news','c4e024b498b8c6d0ed1027c4453ab758e7b998f2f20f1a747df5981510c3e999','0.1.0.dev0',4,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(5,'2027-01-02 09:18:43.000000','inflation','8d554583af145f3dbca3ed9ba5ecd592fc47e8ba71073d7c96ac7a8fc3184221','0.1.0.dev0',4,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(6,'2027-01-02 09:18:43.000000','tuned','31582c7cdb06fd217f782b8a0b7263212c8cd54baa3339cb974e0390402fd6f4','0.1.0.dev0',4,'{"tune": true, "aliases": null}');
INSERT INTO "rounds" VALUES(7,'2027-01-02 09:18:46.000000','prices','df0f4a5b28c2e7d0dfb8682a68604783a4c31f2e96149a5fedef7c293263f95d','0.1.0.dev0',5,'{"horizon": 1, "model": "naive", "max_age": null, "covariate_lag": 0, "holidays": null, "aliases": null}');
INSERT INTO "rounds" VALUES(8,'2027-01-02 09:18:46.000000','quotes','df739be95c155cea4ab9211596cd5b9aefc15235f3f7473682f1fbecf30675db','0.1.0.dev0',5,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(9,'2027-01-02 09:18:46.000000','nowcasts','bc0ffb0c38b13aef446843b49220bbe62280edd14ac22b496d87b2d8dc3f7d52','0.1.0.dev0',5,'{"timezone": "UTC", "aliases": null}');
INSERT INTO "rounds" VALUES(10,'2027-01-02 09:18:46.000000','tuned','0e3b13c031ebdfe03aa2c25950e6f0ae0791ad4cd83d17fabf7c2f826a685d9e','0.1.0.dev0',5,'{"tune": true, "aliases": null}');
INSERT INTO "rounds" VALUES(11,'2027-01-02 16:27:05.000000','prices','a266e3cb8346dea01ab6dbfc590cb11c825c8bd3c02be605c14c1280eb705c02','0.1.0.dev0',6,'{"horizon": 1, "model": "naive", "max_age": null, "covariate_lag": 0, "holidays": null, "aliases": null}');
INSERT INTO "rounds" VALUES(12,'2027-01-02 16:27:05.000000','quotes','f8f6c9a8e8fac215379238fd4ace14802efeffba504dcf1d34ead395aa854285','0.1.0.dev0',6,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(13,'2027-01-02 16:27:05.000000','nowcasts','b93861c59c3cc920c31297a29db7c4dd3e08777c4f963c885eb957e478c9e31f','0.1.0.dev0',6,'{"timezone": "UTC", "aliases": null, "official_lag": null}');
INSERT INTO "rounds" VALUES(14,'2027-01-02 16:27:10.000000','prices','873616be40faaa40af2ded47afaa25a51e798309348f7413c99890ecc053f1d7','0.1.0.dev0',8,'{"horizon": 1, "model": "naive", "max_age": null, "covariate_lag": 0, "holidays": null, "aliases": null}');
INSERT INTO "rounds" VALUES(15,'2027-01-02 16:27:10.000000','quotes','cdb67192349c550e53da7623c05fe303d96230093cb912d2542414f86312ee78','0.1.0.dev0',8,'{"timezone": "UTC"}');
INSERT INTO "rounds" VALUES(16,'2027-01-02 16:27:10.000000','nowcasts','bd123576512d137d45bb65ef98d5c6b4c8fc98c1642e82dffddd6534262e4fe0','0.1.0.dev0',8,'{"timezone": "UTC", "aliases": null, "official_lag": null}');
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	outcome TEXT NOT NULL, 
	release TEXT NOT NULL, 
	finished_at DATETIME, 
	note TEXT, 
	CONSTRAINT pk_runs PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES(1,'2027-01-02 09:18:20.000000','updated','0.1.0.dev0','2027-01-02 09:18:43.000000',NULL);
INSERT INTO "runs" VALUES(2,'2027-01-02 09:18:43.000000','updated','0.1.0.dev0','2027-01-02 09:18:46.000000',NULL);
INSERT INTO "runs" VALUES(3,'2027-01-02 16:26:37.000000','updated','0.1.0.dev0','2027-01-02 16:27:05.000000',NULL);
INSERT INTO "runs" VALUES(4,'2027-01-02 16:27:05.000000','updated','0.1.0.dev0','2027-01-02 16:27:10.000000',NULL);
CREATE TABLE series (
	id INTEGER NOT NULL, 
	country TEXT, 
	region TEXT, 
	district TEXT, 
	market TEXT, 
	commodity TEXT, 
	variety TEXT, 
	grade TEXT, 
	unit TEXT, 
	price_type TEXT, 
	currency TEXT, 
	category TEXT, 
	kind TEXT, 
	latitude DOUBLE, 
	longitude DOUBLE, 
	market_id TEXT, 
	commodity_id TEXT, 
	CONSTRAINT pk_series PRIMARY KEY (id)
);
INSERT INTO "series" VALUES(1,'Simulated',NULL,NULL,'Arua','Maize',NULL,NULL,'KG',NULL,'UGX',NULL,'staple',NULL,NULL,NULL,NULL);
INSERT INTO "series" VALUES(2,'Simulated',NULL,NULL,'Gulu','Maize',NULL,NULL,'KG',NULL,'UGX',NULL,'staple',NULL,NULL,NULL,NULL);
INSERT INTO "series" VALUES(3,'Simulated',NULL,NULL,'Lira','Maize',NULL,NULL,'KG',NULL,'UGX',NULL,'staple',NULL,NULL,NULL,NULL);
CREATE TABLE sources (
	name TEXT NOT NULL, 
	settings TEXT, 
	cursor JSON, 
	checked_at DATETIME, 
	succeeded_at DATETIME, 
	problem TEXT, 
	CONSTRAINT pk_sources PRIMARY KEY (name)
);
INSERT INTO "sources" VALUES('prices','a296fe8c3b1490e0ed9b6cbb38fe16d4360f6a4ad3de8c14d54a9b72ae4934cb','{"source": 16669129, "place": {"latest.csv": {"sha256": "4cbd4f3e89fb069e27ea34ac7552bdb8514ba8245df2d7c1657c916af25448b6", "known": {"size": 179, "closed": true, "last_lines": [730061847, 3388225556, 874320464]}, "stamp": [179, 1798907225959492703, 1798907225959492703]}, "extract.csv": {"sha256": "bbbfaffdf6b5a2d53190545e29cf27c5f51d02d04083176f76f427082b32c131", "known": {"size": 136, "closed": true, "last_lines": [1156059374, 3388225556, 874320464]}, "stamp": [136, 1798907225960087669, 1798907225960087669]}}}','2027-01-02 16:27:07.000000','2027-01-02 16:27:07.000000',NULL);
INSERT INTO "sources" VALUES('posts','9bca86d4c987384a9d492df52748a3cfeecca1fea0bf242e85c9a1ceb70b7cc6','{}','2027-01-02 09:18:43.000000','2027-01-02 09:18:43.000000',NULL);
INSERT INTO "sources" VALUES('news','9bca86d4c987384a9d492df52748a3cfeecca1fea0bf242e85c9a1ceb70b7cc6','{}','2027-01-02 09:18:43.000000','2027-01-02 09:18:43.000000',NULL);
INSERT INTO "sources" VALUES('cpi','9bca86d4c987384a9d492df52748a3cfeecca1fea0bf242e85c9a1ceb70b7cc6','{}','2027-01-02 09:18:43.000000','2027-01-02 09:18:43.000000',NULL);
CREATE TABLE state (
	name TEXT NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_state PRIMARY KEY (name)
);
INSERT INTO "state" VALUES('notified','{"phases": {}, "at_risk": [], "latest": {"simulated\u001f\u001f\u001farua": "2023-05-01", "simulated\u001f\u001f\u001fgulu": "2023-05-01", "simulated\u001f\u001f\u001flira": "2023-06-01"}, "silent": {}}');
INSERT INTO "state" VALUES('targets','[]');
INSERT INTO "state" VALUES('bulletin','["dafa67a2ab60995ef7cd7c2c72b0396f7a76e49122af78b1793a254ef0d15cb6", "5c968fef6154ae8c8535a4b4a7286997435fe97492e07fc9c05236a5b7c78dee"]');
INSERT INTO "state" VALUES('unrepaired','false');
CREATE TABLE texts (
	load_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	id TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	title TEXT, 
	text TEXT, 
	author TEXT, 
	followers BIGINT, 
	CONSTRAINT pk_texts PRIMARY KEY (load_id, position)
);
INSERT INTO "texts" VALUES(2,0,'9de28fa10d113be4afd559eb-0','p1','2023-05-20 08:00:00.000000',NULL,'Maize is UGX 110 per kg today','simulated',NULL);
INSERT INTO "texts" VALUES(3,0,'387c8eedf57daf21d2bc9534-0','a1','2023-05-02 00:00:00.000000','Food prices rise','Maize prices rose in this simulated article.',NULL,NULL);
CREATE TABLE tuned (
	round_id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	trend TEXT, 
	damped BOOLEAN, 
	seasonal TEXT, 
	period INTEGER, 
	boxcox BOOLEAN, 
	remove_bias BOOLEAN, 
	test_rmspe DOUBLE, 
	validation_rmspe DOUBLE, 
	naive_test_rmspe DOUBLE, 
	naive_validation_rmspe DOUBLE, 
	reason TEXT, 
	frequency TEXT, 
	last_date DATE, 
	CONSTRAINT pk_tuned PRIMARY KEY (round_id, series_id)
);
INSERT INTO "tuned" VALUES(6,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'too short: it spans 4 months, and the split needs 36','month','2023-04-01');
INSERT INTO "tuned" VALUES(6,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'too short: it spans 4 months, and the split needs 36','month','2023-04-01');
INSERT INTO "tuned" VALUES(10,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'too short: it spans 5 months, and the split needs 36','month','2023-05-01');
INSERT INTO "tuned" VALUES(10,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'too short: it spans 5 months, and the split needs 36','month','2023-05-01');
COMMIT;
