BEGIN TRANSACTION;
CREATE TABLE "asks_ask" ("id" char(32) NOT NULL PRIMARY KEY, "node" text NOT NULL, "path" text NOT NULL, "title" text NOT NULL, "question" text NOT NULL, "options" text NOT NULL, "suggestion" text NOT NULL, "assignee" text NOT NULL, "item" text NOT NULL, "drafts" text NOT NULL, "created_at" datetime NOT NULL, "status" varchar(16) NOT NULL, "answer" text NOT NULL, "answered_by" text NOT NULL, "answered_at" datetime NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "asks_ask" VALUES('f50c19fb805c4200b32beca59f962be4','check','000000','Check','"Send re: a?"','["yes","no"]','null','','"a"','[{"node":"draft","title":"Draft","kind":"llm","output":"re: a"}]','2026-12-29 12:02:49.524307','answered','"yes"','admin','2026-12-29 12:02:51.133298','97999fe8e3f54f118c9be4905826a7f1',1);
INSERT INTO "asks_ask" VALUES('9888a8ef942f4efe8c1ad163bfbd8eb4','check','000001','Check','"Send re: b?"','["yes","no"]','null','','"b"','[{"node":"draft","title":"Draft","kind":"llm","output":"re: b"}]','2026-12-29 12:02:51.214010','open','""','',NULL,'97999fe8e3f54f118c9be4905826a7f1',1);
CREATE TABLE "auth_group" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" varchar(150) NOT NULL UNIQUE);
CREATE TABLE "auth_group_permissions" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "group_id" integer NOT NULL REFERENCES "auth_group" ("id") DEFERRABLE INITIALLY DEFERRED, "permission_id" integer NOT NULL REFERENCES "auth_permission" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "auth_permission" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "content_type_id" integer NOT NULL REFERENCES "django_content_type" ("id") DEFERRABLE INITIALLY DEFERRED, "codename" varchar(100) NOT NULL, "name" varchar(255) NOT NULL);
INSERT INTO "auth_permission" VALUES(1,1,'add_logentry','Can add log entry');
INSERT INTO "auth_permission" VALUES(2,1,'change_logentry','Can change log entry');
INSERT INTO "auth_permission" VALUES(3,1,'delete_logentry','Can delete log entry');
INSERT INTO "auth_permission" VALUES(4,1,'view_logentry','Can view log entry');
INSERT INTO "auth_permission" VALUES(5,2,'add_permission','Can add permission');
INSERT INTO "auth_permission" VALUES(6,2,'change_permission','Can change permission');
INSERT INTO "auth_permission" VALUES(7,2,'delete_permission','Can delete permission');
INSERT INTO "auth_permission" VALUES(8,2,'view_permission','Can view permission');
INSERT INTO "auth_permission" VALUES(9,3,'add_group','Can add group');
INSERT INTO "auth_permission" VALUES(10,3,'change_group','Can change group');
INSERT INTO "auth_permission" VALUES(11,3,'delete_group','Can delete group');
INSERT INTO "auth_permission" VALUES(12,3,'view_group','Can view group');
INSERT INTO "auth_permission" VALUES(13,4,'add_user','Can add user');
INSERT INTO "auth_permission" VALUES(14,4,'change_user','Can change user');
INSERT INTO "auth_permission" VALUES(15,4,'delete_user','Can delete user');
INSERT INTO "auth_permission" VALUES(16,4,'view_user','Can view user');
INSERT INTO "auth_permission" VALUES(17,5,'add_contenttype','Can add content type');
INSERT INTO "auth_permission" VALUES(18,5,'change_contenttype','Can change content type');
INSERT INTO "auth_permission" VALUES(19,5,'delete_contenttype','Can delete content type');
INSERT INTO "auth_permission" VALUES(20,5,'view_contenttype','Can view content type');
INSERT INTO "auth_permission" VALUES(21,6,'add_session','Can add session');
INSERT INTO "auth_permission" VALUES(22,6,'change_session','Can change session');
INSERT INTO "auth_permission" VALUES(23,6,'delete_session','Can delete session');
INSERT INTO "auth_permission" VALUES(24,6,'view_session','Can view session');
INSERT INTO "auth_permission" VALUES(25,7,'add_accessattempt','Can add access attempt');
INSERT INTO "auth_permission" VALUES(26,7,'change_accessattempt','Can change access attempt');
INSERT INTO "auth_permission" VALUES(27,7,'delete_accessattempt','Can delete access attempt');
INSERT INTO "auth_permission" VALUES(28,7,'view_accessattempt','Can view access attempt');
INSERT INTO "auth_permission" VALUES(29,8,'add_accesslog','Can add access log');
INSERT INTO "auth_permission" VALUES(30,8,'change_accesslog','Can change access log');
INSERT INTO "auth_permission" VALUES(31,8,'delete_accesslog','Can delete access log');
INSERT INTO "auth_permission" VALUES(32,8,'view_accesslog','Can view access log');
INSERT INTO "auth_permission" VALUES(33,9,'add_accessfailurelog','Can add access failure');
INSERT INTO "auth_permission" VALUES(34,9,'change_accessfailurelog','Can change access failure');
INSERT INTO "auth_permission" VALUES(35,9,'delete_accessfailurelog','Can delete access failure');
INSERT INTO "auth_permission" VALUES(36,9,'view_accessfailurelog','Can view access failure');
INSERT INTO "auth_permission" VALUES(37,10,'add_accessattemptexpiration','Can add access attempt expiration');
INSERT INTO "auth_permission" VALUES(38,10,'change_accessattemptexpiration','Can change access attempt expiration');
INSERT INTO "auth_permission" VALUES(39,10,'delete_accessattemptexpiration','Can delete access attempt expiration');
INSERT INTO "auth_permission" VALUES(40,10,'view_accessattemptexpiration','Can view access attempt expiration');
INSERT INTO "auth_permission" VALUES(41,11,'add_workspace','Can add workspace');
INSERT INTO "auth_permission" VALUES(42,11,'change_workspace','Can change workspace');
INSERT INTO "auth_permission" VALUES(43,11,'delete_workspace','Can delete workspace');
INSERT INTO "auth_permission" VALUES(44,11,'view_workspace','Can view workspace');
INSERT INTO "auth_permission" VALUES(45,12,'add_token','Can add token');
INSERT INTO "auth_permission" VALUES(46,12,'change_token','Can change token');
INSERT INTO "auth_permission" VALUES(47,12,'delete_token','Can delete token');
INSERT INTO "auth_permission" VALUES(48,12,'view_token','Can view token');
INSERT INTO "auth_permission" VALUES(49,13,'add_invitation','Can add invitation');
INSERT INTO "auth_permission" VALUES(50,13,'change_invitation','Can change invitation');
INSERT INTO "auth_permission" VALUES(51,13,'delete_invitation','Can delete invitation');
INSERT INTO "auth_permission" VALUES(52,13,'view_invitation','Can view invitation');
INSERT INTO "auth_permission" VALUES(53,14,'add_membership','Can add membership');
INSERT INTO "auth_permission" VALUES(54,14,'change_membership','Can change membership');
INSERT INTO "auth_permission" VALUES(55,14,'delete_membership','Can delete membership');
INSERT INTO "auth_permission" VALUES(56,14,'view_membership','Can view membership');
INSERT INTO "auth_permission" VALUES(57,15,'add_storedconnection','Can add connection');
INSERT INTO "auth_permission" VALUES(58,15,'change_storedconnection','Can change connection');
INSERT INTO "auth_permission" VALUES(59,15,'delete_storedconnection','Can delete connection');
INSERT INTO "auth_permission" VALUES(60,15,'view_storedconnection','Can view connection');
INSERT INTO "auth_permission" VALUES(61,16,'add_storedsecret','Can add secret');
INSERT INTO "auth_permission" VALUES(62,16,'change_storedsecret','Can change secret');
INSERT INTO "auth_permission" VALUES(63,16,'delete_storedsecret','Can delete secret');
INSERT INTO "auth_permission" VALUES(64,16,'view_storedsecret','Can view secret');
INSERT INTO "auth_permission" VALUES(65,17,'add_flow','Can add flow');
INSERT INTO "auth_permission" VALUES(66,17,'change_flow','Can change flow');
INSERT INTO "auth_permission" VALUES(67,17,'delete_flow','Can delete flow');
INSERT INTO "auth_permission" VALUES(68,17,'view_flow','Can view flow');
INSERT INTO "auth_permission" VALUES(69,18,'add_flowversion','Can add flow version');
INSERT INTO "auth_permission" VALUES(70,18,'change_flowversion','Can change flow version');
INSERT INTO "auth_permission" VALUES(71,18,'delete_flowversion','Can delete flow version');
INSERT INTO "auth_permission" VALUES(72,18,'view_flowversion','Can view flow version');
INSERT INTO "auth_permission" VALUES(73,19,'add_attachment','Can add attachment');
INSERT INTO "auth_permission" VALUES(74,19,'change_attachment','Can change attachment');
INSERT INTO "auth_permission" VALUES(75,19,'delete_attachment','Can delete attachment');
INSERT INTO "auth_permission" VALUES(76,19,'view_attachment','Can view attachment');
INSERT INTO "auth_permission" VALUES(77,20,'add_run','Can add run');
INSERT INTO "auth_permission" VALUES(78,20,'change_run','Can change run');
INSERT INTO "auth_permission" VALUES(79,20,'delete_run','Can delete run');
INSERT INTO "auth_permission" VALUES(80,20,'view_run','Can view run');
INSERT INTO "auth_permission" VALUES(81,21,'add_iteration','Can add iteration');
INSERT INTO "auth_permission" VALUES(82,21,'change_iteration','Can change iteration');
INSERT INTO "auth_permission" VALUES(83,21,'delete_iteration','Can delete iteration');
INSERT INTO "auth_permission" VALUES(84,21,'view_iteration','Can view iteration');
INSERT INTO "auth_permission" VALUES(85,22,'add_itemedit','Can add item edit');
INSERT INTO "auth_permission" VALUES(86,22,'change_itemedit','Can change item edit');
INSERT INTO "auth_permission" VALUES(87,22,'delete_itemedit','Can delete item edit');
INSERT INTO "auth_permission" VALUES(88,22,'view_itemedit','Can view item edit');
INSERT INTO "auth_permission" VALUES(89,23,'add_errandrow','Can add errand row');
INSERT INTO "auth_permission" VALUES(90,23,'change_errandrow','Can change errand row');
INSERT INTO "auth_permission" VALUES(91,23,'delete_errandrow','Can delete errand row');
INSERT INTO "auth_permission" VALUES(92,23,'view_errandrow','Can view errand row');
INSERT INTO "auth_permission" VALUES(93,24,'add_call','Can add call');
INSERT INTO "auth_permission" VALUES(94,24,'change_call','Can change call');
INSERT INTO "auth_permission" VALUES(95,24,'delete_call','Can delete call');
INSERT INTO "auth_permission" VALUES(96,24,'view_call','Can view call');
INSERT INTO "auth_permission" VALUES(97,25,'add_runfile','Can add run file');
INSERT INTO "auth_permission" VALUES(98,25,'change_runfile','Can change run file');
INSERT INTO "auth_permission" VALUES(99,25,'delete_runfile','Can delete run file');
INSERT INTO "auth_permission" VALUES(100,25,'view_runfile','Can view run file');
INSERT INTO "auth_permission" VALUES(101,26,'add_sourcepage','Can add source page');
INSERT INTO "auth_permission" VALUES(102,26,'change_sourcepage','Can change source page');
INSERT INTO "auth_permission" VALUES(103,26,'delete_sourcepage','Can delete source page');
INSERT INTO "auth_permission" VALUES(104,26,'view_sourcepage','Can view source page');
INSERT INTO "auth_permission" VALUES(105,27,'add_splice','Can add splice');
INSERT INTO "auth_permission" VALUES(106,27,'change_splice','Can change splice');
INSERT INTO "auth_permission" VALUES(107,27,'delete_splice','Can delete splice');
INSERT INTO "auth_permission" VALUES(108,27,'view_splice','Can view splice');
INSERT INTO "auth_permission" VALUES(109,28,'add_strip','Can add strip');
INSERT INTO "auth_permission" VALUES(110,28,'change_strip','Can change strip');
INSERT INTO "auth_permission" VALUES(111,28,'delete_strip','Can delete strip');
INSERT INTO "auth_permission" VALUES(112,28,'view_strip','Can view strip');
INSERT INTO "auth_permission" VALUES(113,29,'add_wake','Can add wake');
INSERT INTO "auth_permission" VALUES(114,29,'change_wake','Can change wake');
INSERT INTO "auth_permission" VALUES(115,29,'delete_wake','Can delete wake');
INSERT INTO "auth_permission" VALUES(116,29,'view_wake','Can view wake');
INSERT INTO "auth_permission" VALUES(117,30,'add_ask','Can add question');
INSERT INTO "auth_permission" VALUES(118,30,'change_ask','Can change question');
INSERT INTO "auth_permission" VALUES(119,30,'delete_ask','Can delete question');
INSERT INTO "auth_permission" VALUES(120,30,'view_ask','Can view question');
INSERT INTO "auth_permission" VALUES(121,31,'add_trigger','Can add trigger');
INSERT INTO "auth_permission" VALUES(122,31,'change_trigger','Can change trigger');
INSERT INTO "auth_permission" VALUES(123,31,'delete_trigger','Can delete trigger');
INSERT INTO "auth_permission" VALUES(124,31,'view_trigger','Can view trigger');
INSERT INTO "auth_permission" VALUES(125,32,'add_blob','Can add blob');
INSERT INTO "auth_permission" VALUES(126,32,'change_blob','Can change blob');
INSERT INTO "auth_permission" VALUES(127,32,'delete_blob','Can delete blob');
INSERT INTO "auth_permission" VALUES(128,32,'view_blob','Can view blob');
CREATE TABLE "auth_user" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "password" varchar(128) NOT NULL, "last_login" datetime NULL, "is_superuser" bool NOT NULL, "username" varchar(150) NOT NULL UNIQUE, "last_name" varchar(150) NOT NULL, "email" varchar(254) NOT NULL, "is_staff" bool NOT NULL, "is_active" bool NOT NULL, "date_joined" datetime NOT NULL, "first_name" varchar(150) NOT NULL);
INSERT INTO "auth_user" VALUES(1,'pbkdf2_sha256$1000000$lbT7AWoNGFy8vjhFZVnXjU$lLUKrXxMKV0C64sJo2M6Bri+HOZ7TlUGqDNNEQ1/5dM=',NULL,1,'admin','','admin@example.com',1,1,'2026-12-29 12:02:43.210383','');
INSERT INTO "auth_user" VALUES(2,'pbkdf2_sha256$1000000$ONUxgq8Dv2XBTB0gLlCctk$vTPTxCyYtZbsyt3RUvEOPsRXi4tG96keOR1lGzGsCcc=',NULL,0,'reviewer','','',0,1,'2026-12-29 12:02:46.416828','');
CREATE TABLE "auth_user_groups" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_id" integer NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "group_id" integer NOT NULL REFERENCES "auth_group" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "auth_user_user_permissions" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_id" integer NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "permission_id" integer NOT NULL REFERENCES "auth_permission" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "axes_accessattempt" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "get_data" text NOT NULL, "post_data" text NOT NULL, "failures_since_start" integer unsigned NOT NULL CHECK ("failures_since_start" >= 0));
CREATE TABLE "axes_accessattemptexpiration" ("access_attempt_id" integer NOT NULL PRIMARY KEY REFERENCES "axes_accessattempt" ("id") DEFERRABLE INITIALLY DEFERRED, "expires_at" datetime NOT NULL);
CREATE TABLE "axes_accessfailurelog" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "locked_out" bool NOT NULL);
CREATE TABLE "axes_accesslog" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "logout_time" datetime NULL, "session_hash" varchar(64) NOT NULL);
CREATE TABLE "connections_storedconnection" ("id" char(32) NOT NULL PRIMARY KEY, "name" varchar(100) NOT NULL, "base_url" varchar(500) NOT NULL, "encrypted_key" text NOT NULL, "default_model" varchar(400) NOT NULL, "requests_per_minute" integer unsigned NULL CHECK ("requests_per_minute" >= 0), "tokens_per_minute" integer unsigned NULL CHECK ("tokens_per_minute" >= 0), "input_price" real NULL, "output_price" real NULL, "created_at" datetime NOT NULL, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_connection_per_name" UNIQUE ("workspace_id", "name"));
INSERT INTO "connections_storedconnection" VALUES('090306a80de24f1b8c40969e5406848b','Models','https://models.invalid/v1','gAAAAABrM6FmK3Wb7mt5hlcTTA3q_OjcWinbc7TTTdcKX9izYrUr81RxkVhLfT3-cbq6Bl8x0il-xiEvEBOA_2-TbP8MXKJZ6QiDQR8kp_WCGVlWhUh1P_0=','test-model',NULL,NULL,NULL,NULL,'2026-12-29 12:02:46.842012',1);
CREATE TABLE "django_admin_log" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "object_id" text NULL, "object_repr" varchar(200) NOT NULL, "action_flag" smallint unsigned NOT NULL CHECK ("action_flag" >= 0), "change_message" text NOT NULL, "content_type_id" integer NULL REFERENCES "django_content_type" ("id") DEFERRABLE INITIALLY DEFERRED, "user_id" integer NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "action_time" datetime NOT NULL);
CREATE TABLE "django_content_type" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "app_label" varchar(100) NOT NULL, "model" varchar(100) NOT NULL);
INSERT INTO "django_content_type" VALUES(1,'admin','logentry');
INSERT INTO "django_content_type" VALUES(2,'auth','permission');
INSERT INTO "django_content_type" VALUES(3,'auth','group');
INSERT INTO "django_content_type" VALUES(4,'auth','user');
INSERT INTO "django_content_type" VALUES(5,'contenttypes','contenttype');
INSERT INTO "django_content_type" VALUES(6,'sessions','session');
INSERT INTO "django_content_type" VALUES(7,'axes','accessattempt');
INSERT INTO "django_content_type" VALUES(8,'axes','accesslog');
INSERT INTO "django_content_type" VALUES(9,'axes','accessfailurelog');
INSERT INTO "django_content_type" VALUES(10,'axes','accessattemptexpiration');
INSERT INTO "django_content_type" VALUES(11,'workspaces','workspace');
INSERT INTO "django_content_type" VALUES(12,'workspaces','token');
INSERT INTO "django_content_type" VALUES(13,'workspaces','invitation');
INSERT INTO "django_content_type" VALUES(14,'workspaces','membership');
INSERT INTO "django_content_type" VALUES(15,'connections','storedconnection');
INSERT INTO "django_content_type" VALUES(16,'secrets','storedsecret');
INSERT INTO "django_content_type" VALUES(17,'flows','flow');
INSERT INTO "django_content_type" VALUES(18,'flows','flowversion');
INSERT INTO "django_content_type" VALUES(19,'flows','attachment');
INSERT INTO "django_content_type" VALUES(20,'runs','run');
INSERT INTO "django_content_type" VALUES(21,'runs','iteration');
INSERT INTO "django_content_type" VALUES(22,'runs','itemedit');
INSERT INTO "django_content_type" VALUES(23,'runs','errandrow');
INSERT INTO "django_content_type" VALUES(24,'runs','call');
INSERT INTO "django_content_type" VALUES(25,'runs','runfile');
INSERT INTO "django_content_type" VALUES(26,'runs','sourcepage');
INSERT INTO "django_content_type" VALUES(27,'runs','splice');
INSERT INTO "django_content_type" VALUES(28,'runs','strip');
INSERT INTO "django_content_type" VALUES(29,'runs','wake');
INSERT INTO "django_content_type" VALUES(30,'asks','ask');
INSERT INTO "django_content_type" VALUES(31,'triggers','trigger');
INSERT INTO "django_content_type" VALUES(32,'operations','blob');
CREATE TABLE "django_migrations" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "app" varchar(255) NOT NULL, "name" varchar(255) NOT NULL, "applied" datetime NOT NULL);
INSERT INTO "django_migrations" VALUES(1,'contenttypes','0001_initial','2026-12-29 12:02:41.947819');
INSERT INTO "django_migrations" VALUES(2,'auth','0001_initial','2026-12-29 12:02:41.960398');
INSERT INTO "django_migrations" VALUES(3,'admin','0001_initial','2026-12-29 12:02:41.967073');
INSERT INTO "django_migrations" VALUES(4,'admin','0002_logentry_remove_auto_add','2026-12-29 12:02:41.975382');
INSERT INTO "django_migrations" VALUES(5,'admin','0003_logentry_add_action_flag_choices','2026-12-29 12:02:41.980872');
INSERT INTO "django_migrations" VALUES(6,'workspaces','0001_initial','2026-12-29 12:02:42.050128');
INSERT INTO "django_migrations" VALUES(7,'flows','0001_initial','2026-12-29 12:02:42.090057');
INSERT INTO "django_migrations" VALUES(8,'triggers','0001_initial','2026-12-29 12:02:42.103282');
INSERT INTO "django_migrations" VALUES(9,'asks','0001_initial','2026-12-29 12:02:42.105670');
INSERT INTO "django_migrations" VALUES(10,'runs','0001_initial','2026-12-29 12:02:42.552755');
INSERT INTO "django_migrations" VALUES(11,'asks','0002_initial','2026-12-29 12:02:42.656910');
INSERT INTO "django_migrations" VALUES(12,'contenttypes','0002_remove_content_type_name','2026-12-29 12:02:42.686906');
INSERT INTO "django_migrations" VALUES(13,'auth','0002_alter_permission_name_max_length','2026-12-29 12:02:42.708979');
INSERT INTO "django_migrations" VALUES(14,'auth','0003_alter_user_email_max_length','2026-12-29 12:02:42.721686');
INSERT INTO "django_migrations" VALUES(15,'auth','0004_alter_user_username_opts','2026-12-29 12:02:42.731062');
INSERT INTO "django_migrations" VALUES(16,'auth','0005_alter_user_last_login_null','2026-12-29 12:02:42.743681');
INSERT INTO "django_migrations" VALUES(17,'auth','0006_require_contenttypes_0002','2026-12-29 12:02:42.744823');
INSERT INTO "django_migrations" VALUES(18,'auth','0007_alter_validators_add_error_messages','2026-12-29 12:02:42.753783');
INSERT INTO "django_migrations" VALUES(19,'auth','0008_alter_user_username_max_length','2026-12-29 12:02:42.766209');
INSERT INTO "django_migrations" VALUES(20,'auth','0009_alter_user_last_name_max_length','2026-12-29 12:02:42.778416');
INSERT INTO "django_migrations" VALUES(21,'auth','0010_alter_group_name_max_length','2026-12-29 12:02:42.799893');
INSERT INTO "django_migrations" VALUES(22,'auth','0011_update_proxy_permissions','2026-12-29 12:02:42.817782');
INSERT INTO "django_migrations" VALUES(23,'auth','0012_alter_user_first_name_max_length','2026-12-29 12:02:42.831200');
INSERT INTO "django_migrations" VALUES(24,'axes','0001_initial','2026-12-29 12:02:42.835183');
INSERT INTO "django_migrations" VALUES(25,'axes','0002_auto_20151217_2044','2026-12-29 12:02:42.876774');
INSERT INTO "django_migrations" VALUES(26,'axes','0003_auto_20160322_0929','2026-12-29 12:02:42.889433');
INSERT INTO "django_migrations" VALUES(27,'axes','0004_auto_20181024_1538','2026-12-29 12:02:42.900949');
INSERT INTO "django_migrations" VALUES(28,'axes','0005_remove_accessattempt_trusted','2026-12-29 12:02:42.907569');
INSERT INTO "django_migrations" VALUES(29,'axes','0006_remove_accesslog_trusted','2026-12-29 12:02:42.913409');
INSERT INTO "django_migrations" VALUES(30,'axes','0007_alter_accessattempt_unique_together','2026-12-29 12:02:42.956748');
INSERT INTO "django_migrations" VALUES(31,'axes','0008_accessfailurelog','2026-12-29 12:02:42.960118');
INSERT INTO "django_migrations" VALUES(32,'axes','0009_add_session_hash','2026-12-29 12:02:42.965672');
INSERT INTO "django_migrations" VALUES(33,'axes','0010_accessattemptexpiration','2026-12-29 12:02:42.968486');
INSERT INTO "django_migrations" VALUES(34,'connections','0001_initial','2026-12-29 12:02:42.988135');
INSERT INTO "django_migrations" VALUES(35,'operations','0001_initial','2026-12-29 12:02:42.989878');
INSERT INTO "django_migrations" VALUES(36,'secrets','0001_initial','2026-12-29 12:02:43.009829');
INSERT INTO "django_migrations" VALUES(37,'sessions','0001_initial','2026-12-29 12:02:43.012269');
CREATE TABLE "django_session" ("session_key" varchar(40) NOT NULL PRIMARY KEY, "session_data" text NOT NULL, "expire_date" datetime NOT NULL);
CREATE TABLE "flows_attachment" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "input" text NOT NULL, "name" text NOT NULL, "files" text NOT NULL, "options" text NOT NULL, "value" text NOT NULL, "offsets" text NOT NULL, "cell_types" text NOT NULL, "rows" integer unsigned NOT NULL CHECK ("rows" >= 0), "columns" text NOT NULL, "preview" text NOT NULL, "notes" text NOT NULL, "reading" text NOT NULL, "sheets" text NOT NULL, "flow_id" char(32) NOT NULL REFERENCES "flows_flow" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_attachment_per_input" UNIQUE ("flow_id", "input"));
INSERT INTO "flows_attachment" VALUES(1,'rows','rows.xlsx','[["rows.xlsx","values/1/a19d3cd39aacc833e7efcec567eee35cfd08d5f4f9ea28527e3eef8bbe020209"]]','{}','values/1/46e57beef8aa9b68c0ccfb564b6d40c50a110aeb5737a71289977a2d92ff5486','values/1/43c6f71b74c0fd2b43fdf498befba636b6b43b9df2d63611d51b7c34afd97179','values/1/5eb1501ef17176a81ac7827c66a2e4fe48e61e4a2b41e7ad312c2a2cdb488753',4,'["text","due"]','[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]','["Read the sheet \"Data\"."]','{"format":"workbook","encoding":null,"separator":null,"sheet":"Data","skip":0,"skip_last":0,"header":true}','["Data"]','e474483de1484af9a24686a9ddf74370');
CREATE TABLE "flows_flow" ("id" char(32) NOT NULL PRIMARY KEY, "name" text NOT NULL, "draft" text NOT NULL, "revision" integer unsigned NOT NULL CHECK ("revision" >= 0), "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "deleted_at" datetime NULL, "last_erased_run" integer unsigned NOT NULL CHECK ("last_erased_run" >= 0), "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED, "published_id" bigint NULL REFERENCES "flows_flowversion" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "flows_flow" VALUES('e474483de1484af9a24686a9ddf74370','label','{"format":1,"name":"label","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"on_error":"continue","mode":"linked","items":"{{ rows }}"}},{"id":"label","kind":"llm","config":{"prompt":"{{ item.text }}"},"output_file":"{{ loop_index }}.txt","parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"label","port":"body"},{"from":"label","to":"each"}]}',1,'2026-12-29 12:02:46.904998','2026-12-29 12:02:46.904778',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('84f81887c3914d8aabca11108981c48b','capped','{"format":1,"name":"capped","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"collect":"name","mode":"linked","items":"{{ rows }}"}},{"id":"say","kind":"llm","config":{"prompt":"{{ item }}"},"parent":"each"},{"id":"fetch","kind":"http","config":{"url":"{{ secrets.SERVICE }}/{{ item }}","headers":{"X-Key":"{{ secrets.STORED }}"}},"parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"say","port":"body"},{"from":"say","to":"fetch"},{"from":"fetch","to":"each"}]}',1,'2026-12-29 12:02:46.972982','2026-12-29 12:02:46.972819',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('70fdf02155bc479c8a03e4cde9007953','approve','{"format":1,"name":"approve","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"draft","kind":"llm","config":{"prompt":"{{ item }}"},"parent":"each"},{"id":"check","kind":"ask","config":{"question":"Send {{ draft }}?","options":["yes","no"]},"parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"draft","port":"body"},{"from":"draft","to":"check"},{"from":"check","to":"each"}]}',1,'2026-12-29 12:02:47.025480','2026-12-29 12:02:47.025293',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('f9988852c44642829be78c1dc03eea79','double','{"format":1,"name":"double","nodes":[{"id":"start","kind":"start","config":{"inputs":{"n":{"type":"number"}}}},{"id":"double","kind":"code","config":{"source":"def main(n):\n    return n * 2\n","inputs":{"n":"{{ n }}"}}}],"edges":[{"from":"start","to":"double"}]}',3,'2026-12-29 12:02:47.076938','2026-12-29 12:02:47.497863',NULL,0,1,1);
INSERT INTO "flows_flow" VALUES('2e5fd239b4124a07af8d86b2a81dcfb1','fan-out','{"format":1,"name":"fan-out","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"child","kind":"subflow","config":{"flow":"double","inputs":{"n":"{{ item }}"},"wait":false},"parent":"each"},{"id":"gather","kind":"checkpoint","config":{}}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"gather","port":"after"},{"from":"each","to":"child","port":"body"},{"from":"child","to":"each"}]}',1,'2026-12-29 12:02:47.176671','2026-12-29 12:02:47.176512',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('7427b7c6dfa94245b03c3f6f0eeb1bcd','collect','{"format":1,"name":"collect","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"add","kind":"set","config":{"values":{"kept":"{{ (kept | default([])) + [item] }}"}},"parent":"each"},{"id":"large","kind":"template","config":{"text":"{{ ''ab'' * 4500 }}"}},{"id":"result","kind":"output","config":{"value":"{{ kept }}"}}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"large","port":"after"},{"from":"large","to":"result"},{"from":"each","to":"add","port":"body"},{"from":"add","to":"each"}]}',1,'2026-12-29 12:02:47.229025','2026-12-29 12:02:47.228843',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('dcdd7c09303c4406bd481607c918270f','grid','{"format":1,"name":"grid","nodes":[{"id":"start","kind":"start","config":{"inputs":{"cells":{"type":"list","default":["nul \u0000",{"b":1,"a":null}]}}}},{"id":"row","kind":"loop","config":{"mode":"count","count":2}},{"id":"cell","kind":"loop","config":{"mode":"linked","items":"{{ cells }}"},"parent":"row"},{"id":"show","kind":"template","config":{"text":"{{ item }}"},"parent":"cell"},{"id":"any","kind":"branch","config":{"if":"{{ row | length > 0 }}"}},{"id":"size","kind":"switch","config":{"value":"{{ row | length }}","cases":["2"]}},{"id":"result","kind":"output","config":{"value":"{{ row }}"}}],"edges":[{"from":"start","to":"row"},{"from":"row","to":"any","port":"after"},{"from":"any","to":"size","port":"true"},{"from":"size","to":"result","port":"2"},{"from":"row","to":"cell","port":"body"},{"from":"cell","to":"row","port":"after"},{"from":"cell","to":"show","port":"body"},{"from":"show","to":"cell"}]}',1,'2026-12-29 12:02:47.284791','2026-12-29 12:02:47.284619',NULL,0,1,NULL);
INSERT INTO "flows_flow" VALUES('31cdff003c344f1887ec6ed1b14ff307','grid (copy)','{"format":1,"name":"grid (copy)","nodes":[{"id":"start","kind":"start","config":{"inputs":{"cells":{"type":"list","default":["nul \u0000",{"b":1,"a":null}]}}}},{"id":"row","kind":"loop","config":{"mode":"count","count":2}},{"id":"cell","kind":"loop","config":{"mode":"linked","items":"{{ cells }}"},"parent":"row"},{"id":"show","kind":"template","config":{"text":"{{ item }}"},"parent":"cell"},{"id":"any","kind":"branch","config":{"if":"{{ row | length > 0 }}"}},{"id":"size","kind":"switch","config":{"value":"{{ row | length }}","cases":["2"]}},{"id":"result","kind":"output","config":{"value":"{{ row }}"}}],"edges":[{"from":"start","to":"row"},{"from":"row","to":"any","port":"after"},{"from":"any","to":"size","port":"true"},{"from":"size","to":"result","port":"2"},{"from":"row","to":"cell","port":"body"},{"from":"cell","to":"row","port":"after"},{"from":"cell","to":"show","port":"body"},{"from":"show","to":"cell"}]}',1,'2026-12-29 12:02:47.935024','2026-12-29 12:02:47.934866','2026-12-29 12:02:47.991924',0,1,NULL);
CREATE TABLE "flows_flowversion" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "number" integer unsigned NOT NULL CHECK ("number" >= 0), "document" text NOT NULL, "created_at" datetime NOT NULL, "published_at" datetime NULL, "flow_id" char(32) NOT NULL REFERENCES "flows_flow" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_version_per_number" UNIQUE ("flow_id", "number"));
INSERT INTO "flows_flowversion" VALUES(1,1,'{"format":1,"name":"double","nodes":[{"id":"start","kind":"start","config":{"inputs":{"n":{"type":"number"}}}},{"id":"double","kind":"code","config":{"source":"def main(n):\n    return n * 2\n","inputs":{"n":"{{ n }}"}}}],"edges":[{"from":"start","to":"double"}]}','2026-12-29 12:02:47.340178','2026-12-29 12:02:47.340567','f9988852c44642829be78c1dc03eea79');
INSERT INTO "flows_flowversion" VALUES(2,2,'{"format":1,"name":"double","nodes":[{"id":"start","kind":"start","config":{"inputs":{"cells":{"type":"list","default":["nul \u0000",{"b":1,"a":null}]}}}},{"id":"row","kind":"loop","config":{"mode":"count","count":2}},{"id":"cell","kind":"loop","config":{"mode":"linked","items":"{{ cells }}"},"parent":"row"},{"id":"show","kind":"template","config":{"text":"{{ item }}"},"parent":"cell"},{"id":"any","kind":"branch","config":{"if":"{{ row | length > 0 }}"}},{"id":"size","kind":"switch","config":{"value":"{{ row | length }}","cases":["2"]}},{"id":"result","kind":"output","config":{"value":"{{ row }}"}}],"edges":[{"from":"start","to":"row"},{"from":"row","to":"any","port":"after"},{"from":"any","to":"size","port":"true"},{"from":"size","to":"result","port":"2"},{"from":"row","to":"cell","port":"body"},{"from":"cell","to":"row","port":"after"},{"from":"cell","to":"show","port":"body"},{"from":"show","to":"cell"}]}','2026-12-29 12:02:47.446691',NULL,'f9988852c44642829be78c1dc03eea79');
INSERT INTO "flows_flowversion" VALUES(3,1,'{"format":1,"name":"label","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"on_error":"continue","mode":"linked","items":"{{ rows }}"}},{"id":"label","kind":"llm","config":{"prompt":"{{ item.text }}"},"output_file":"{{ loop_index }}.txt","parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"label","port":"body"},{"from":"label","to":"each"}]}','2026-12-29 12:02:48.012851',NULL,'e474483de1484af9a24686a9ddf74370');
INSERT INTO "flows_flowversion" VALUES(4,1,'{"format":1,"name":"capped","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"collect":"name","mode":"linked","items":"{{ rows }}"}},{"id":"say","kind":"llm","config":{"prompt":"{{ item }}"},"parent":"each"},{"id":"fetch","kind":"http","config":{"url":"{{ secrets.SERVICE }}/{{ item }}","headers":{"X-Key":"{{ secrets.STORED }}"}},"parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"say","port":"body"},{"from":"say","to":"fetch"},{"from":"fetch","to":"each"}]}','2026-12-29 12:02:49.204390',NULL,'84f81887c3914d8aabca11108981c48b');
INSERT INTO "flows_flowversion" VALUES(5,1,'{"format":1,"name":"approve","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"draft","kind":"llm","config":{"prompt":"{{ item }}"},"parent":"each"},{"id":"check","kind":"ask","config":{"question":"Send {{ draft }}?","options":["yes","no"]},"parent":"each"}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"draft","port":"body"},{"from":"draft","to":"check"},{"from":"check","to":"each"}]}','2026-12-29 12:02:49.475929',NULL,'70fdf02155bc479c8a03e4cde9007953');
INSERT INTO "flows_flowversion" VALUES(6,1,'{"format":1,"name":"fan-out","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"child","kind":"subflow","config":{"flow":"double","inputs":{"n":"{{ item }}"},"wait":false},"parent":"each"},{"id":"gather","kind":"checkpoint","config":{}}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"gather","port":"after"},{"from":"each","to":"child","port":"body"},{"from":"child","to":"each"}]}','2026-12-29 12:02:49.676499',NULL,'2e5fd239b4124a07af8d86b2a81dcfb1');
INSERT INTO "flows_flowversion" VALUES(7,3,'{"format":1,"name":"double","nodes":[{"id":"start","kind":"start","config":{"inputs":{"n":{"type":"number"}}}},{"id":"double","kind":"code","config":{"source":"def main(n):\n    return n * 2\n","inputs":{"n":"{{ n }}"}}}],"edges":[{"from":"start","to":"double"}]}','2026-12-29 12:02:49.952243',NULL,'f9988852c44642829be78c1dc03eea79');
INSERT INTO "flows_flowversion" VALUES(8,1,'{"format":1,"name":"collect","nodes":[{"id":"start","kind":"start","config":{"inputs":{"rows":{"type":"any"}}}},{"id":"each","kind":"loop","config":{"mode":"linked","items":"{{ rows }}"}},{"id":"add","kind":"set","config":{"values":{"kept":"{{ (kept | default([])) + [item] }}"}},"parent":"each"},{"id":"large","kind":"template","config":{"text":"{{ ''ab'' * 4500 }}"}},{"id":"result","kind":"output","config":{"value":"{{ kept }}"}}],"edges":[{"from":"start","to":"each"},{"from":"each","to":"large","port":"after"},{"from":"large","to":"result"},{"from":"each","to":"add","port":"body"},{"from":"add","to":"each"}]}','2026-12-29 12:02:50.167419',NULL,'7427b7c6dfa94245b03c3f6f0eeb1bcd');
INSERT INTO "flows_flowversion" VALUES(9,1,'{"format":1,"name":"grid","nodes":[{"id":"start","kind":"start","config":{"inputs":{"cells":{"type":"list","default":["nul \u0000",{"b":1,"a":null}]}}}},{"id":"row","kind":"loop","config":{"mode":"count","count":2}},{"id":"cell","kind":"loop","config":{"mode":"linked","items":"{{ cells }}"},"parent":"row"},{"id":"show","kind":"template","config":{"text":"{{ item }}"},"parent":"cell"},{"id":"any","kind":"branch","config":{"if":"{{ row | length > 0 }}"}},{"id":"size","kind":"switch","config":{"value":"{{ row | length }}","cases":["2"]}},{"id":"result","kind":"output","config":{"value":"{{ row }}"}}],"edges":[{"from":"start","to":"row"},{"from":"row","to":"any","port":"after"},{"from":"any","to":"size","port":"true"},{"from":"size","to":"result","port":"2"},{"from":"row","to":"cell","port":"body"},{"from":"cell","to":"row","port":"after"},{"from":"cell","to":"show","port":"body"},{"from":"show","to":"cell"}]}','2026-12-29 12:02:50.385238',NULL,'dcdd7c09303c4406bd481607c918270f');
CREATE TABLE "operations_blob" ("name" text NOT NULL PRIMARY KEY, "used_at" datetime NOT NULL);
INSERT INTO "operations_blob" VALUES('values/1/a19d3cd39aacc833e7efcec567eee35cfd08d5f4f9ea28527e3eef8bbe020209','2026-12-29 12:02:47.871250');
INSERT INTO "operations_blob" VALUES('values/1/46e57beef8aa9b68c0ccfb564b6d40c50a110aeb5737a71289977a2d92ff5486','2026-12-29 12:02:47.874137');
INSERT INTO "operations_blob" VALUES('values/1/43c6f71b74c0fd2b43fdf498befba636b6b43b9df2d63611d51b7c34afd97179','2026-12-29 12:02:47.875524');
INSERT INTO "operations_blob" VALUES('values/1/5eb1501ef17176a81ac7827c66a2e4fe48e61e4a2b41e7ad312c2a2cdb488753','2026-12-29 12:02:47.876767');
INSERT INTO "operations_blob" VALUES('values/1/b6d01e653ff73a4a65a1e9e0875e73d1bd5de9adddfb11d933808aa5e07182b2','2026-12-29 12:02:50.247372');
CREATE TABLE "runs_call" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "node" text NOT NULL, "key" text NOT NULL, "status" varchar(16) NOT NULL, "record" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_call_per_step" UNIQUE ("run_id", "node", "path"));
INSERT INTO "runs_call" VALUES(1,'000000','label','59a30ea06d1b5a47422cc8c8ee0362e0','succeeded','{"node":"label","output":"re: one","attempts":[{"duration":0.8167,"usage":[10,5,null],"call_time":0.0217}]}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_call" VALUES(2,'000001','label','1f4aadf2d8ce62c8b353c0b528a2653c','failed','{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","attempts":[{"duration":0.0028,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0025}]}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_call" VALUES(3,'000002','label','920240a901aa256bb9cf82464bfc26f7','succeeded','{"node":"label","output":"re: Z\u00fcrich","attempts":[{"duration":0.0018,"usage":[10,5,null],"call_time":0.0016}]}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_call" VALUES(4,'000000','label','59a30ea06d1b5a47422cc8c8ee0362e0','succeeded','{"node":"label","output":"re: one","reused":true}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_call" VALUES(5,'000001','label','1f4aadf2d8ce62c8b353c0b528a2653c','failed','{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","attempts":[{"duration":0.0024,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0021}]}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_call" VALUES(6,'000002','label','920240a901aa256bb9cf82464bfc26f7','succeeded','{"node":"label","output":"re: Z\u00fcrich","reused":true}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_call" VALUES(7,'000003','label','967a97fdf0c3d74dbcd1d5e05e4b377f','failed','{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","attempts":[{"duration":0.0019,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0017}]}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_call" VALUES(8,'000000','say','a5444c303664fec16c007f793f8c44ee','succeeded','{"node":"say","output":"re: a","attempts":[{"duration":0.0024,"usage":[10,5,null],"call_time":0.0021}]}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_call" VALUES(9,'000000','fetch','f2a588ba244f6a7e2e85f6723e31cfbd','succeeded','{"node":"fetch","output":{"status":200,"headers":{"server":"BaseHTTP/0.6 Python/3.11.7","date":"Tue, 29 Dec 2026 12:02:49 GMT","content-length":"15","content-type":"application/json"},"body":{"found":"/a"}},"attempts":[{"duration":0.0074,"usage":[0,0,0.0],"call_time":0.0017}]}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_call" VALUES(10,'000001','say','3edb2ffe72f1c2e3f60a5436388a6d71','succeeded','{"node":"say","output":"re: b","attempts":[{"duration":0.0018,"usage":[10,5,null],"call_time":0.0015}]}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_call" VALUES(11,'000001','fetch','e80cde97b830a8ba99dca7c912d9bf2e','succeeded','{"node":"fetch","output":{"status":200,"headers":{"server":"BaseHTTP/0.6 Python/3.11.7","date":"Tue, 29 Dec 2026 12:02:49 GMT","content-length":"15","content-type":"application/json"},"body":{"found":"/b"}},"attempts":[{"duration":0.001,"usage":[0,0,0.0],"call_time":0.0006}]}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_call" VALUES(12,'000000','draft','7e32bb9e91602dd2931f83176ccd9d2b','succeeded','{"node":"draft","output":"re: a","attempts":[{"duration":0.0021,"usage":[10,5,null],"call_time":0.0019}]}','97999fe8e3f54f118c9be4905826a7f1');
INSERT INTO "runs_call" VALUES(13,'','double','1c0a156e05f71780a069dc84d6324127','succeeded','{"node":"double","output":2,"attempts":[{"duration":0.0131,"usage":[0,0,0.0]}]}','5da0ba17d0f64398886c5d9455eeb996');
INSERT INTO "runs_call" VALUES(14,'','double','e0d97e6b7d9faea6eba8a69acb5c3d2c','succeeded','{"node":"double","output":4,"attempts":[{"duration":0.0053,"usage":[0,0,0.0]}]}','74de1a3aab224d249c417f88acaa5ad8');
INSERT INTO "runs_call" VALUES(15,'000000','double','5b2ff8237f0666bb55c1da62144f0d44','succeeded','{"node":"double","output":2,"attempts":[{"duration":0.0009,"usage":[0,0,0.0]}]}','36617a41da764562b7358963838cb035');
INSERT INTO "runs_call" VALUES(16,'','double','a274bbc848c5a6ff3d3404183ceaf1d3','succeeded','{"node":"double","output":8,"attempts":[{"duration":0.0017,"usage":[0,0,0.0]}]}','5ea1e85fde3640da8f494d0f6cdc8912');
INSERT INTO "runs_call" VALUES(17,'000001','draft','42a09414850133a1db3ffa324717ab1e','succeeded','{"node":"draft","output":"re: b","attempts":[{"duration":0.0021,"usage":[10,5,null],"call_time":0.0018}]}','97999fe8e3f54f118c9be4905826a7f1');
CREATE TABLE "runs_errandrow" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "node" text NOT NULL, "attempt" bigint NOT NULL, "waits" bool NOT NULL, "key" text NOT NULL, "item" text NOT NULL, "reused" bool NOT NULL, "gathered_by" text NOT NULL, "ask_id" char(32) NULL REFERENCES "asks_ask" ("id") DEFERRABLE INITIALLY DEFERRED, "child_id" char(32) NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_errand_per_attempt" UNIQUE ("run_id", "node", "path", "attempt"));
INSERT INTO "runs_errandrow" VALUES(1,'000000','check',0,1,'a6b3c9d2710efbe4c14cff9744f38ad4','76c759246e6c657bbe674446cf2d31b5',0,'[]','f50c19fb805c4200b32beca59f962be4',NULL,'97999fe8e3f54f118c9be4905826a7f1');
INSERT INTO "runs_errandrow" VALUES(2,'000000','child',0,0,'c96b73dd74702c48f6bd712ea4cb4a5d','26062a88a3e85b09fbb61495acf7f9b9',0,'["gather"]',NULL,'5da0ba17d0f64398886c5d9455eeb996','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_errandrow" VALUES(3,'000001','child',0,0,'5f6c1df9e77240792d490dc75007283a','d5910e299d15b3f4df2141461366a69b',0,'["gather"]',NULL,'74de1a3aab224d249c417f88acaa5ad8','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_errandrow" VALUES(4,'000001','check',0,1,'2c0173c41854781b7cb04494dd28a0bd','936c6dbcdbf436f00d21352c154d8811',0,'[]','9888a8ef942f4efe8c1ad163bfbd8eb4',NULL,'97999fe8e3f54f118c9be4905826a7f1');
CREATE TABLE "runs_itemedit" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "loop" text NOT NULL, "identity" text NOT NULL, "item" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_edit_per_item" UNIQUE ("run_id", "loop", "path"));
INSERT INTO "runs_itemedit" VALUES(1,'000003','each','b9dba8e48feef00c5ee75549e5f8c4ea','{"text":"mended","due":"2026-04-08"}','5fe9fc97d61a46808ce217ef9ff86a7d');
CREATE TABLE "runs_iteration" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "loop" text NOT NULL, "status" varchar(16) NOT NULL, "seq" bigint unsigned NOT NULL CHECK ("seq" >= 0), "identity" text NOT NULL, "error" text NOT NULL, "cause" text NOT NULL, "duration" real NULL, "prompt_tokens" bigint unsigned NOT NULL CHECK ("prompt_tokens" >= 0), "completion_tokens" bigint unsigned NOT NULL CHECK ("completion_tokens" >= 0), "cost" real NULL, "search" text NOT NULL, "effects" text NOT NULL, "record" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_iteration_per_path" UNIQUE ("run_id", "loop", "path"));
INSERT INTO "runs_iteration" VALUES(1,'000000','each','succeeded',4,'55e0192abb479b657975f7750af1b251','','',8.27617113000087556429e-01,10,5,NULL,'re: one
','{}','{"steps":[{"node":"label","output":"re: one","settings":{"prompt":"one"},"attempts":[{"duration":0.8167,"usage":[10,5,null],"call_time":0.0217}]}],"last":"label"}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_iteration" VALUES(3,'000001','each','failed',5,'fc48a66a950d77e99d90ea97ba81ac75','Step "label" failed: The model server refused the request (400). It said: "refused"','Label: request refused with 400',6.0921329995835549198e-03,0,0,0.0,'the model server refused the request (400). it said: "refused"
label: request refused with 400','{}','{"steps":[{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","settings":{"prompt":"bad"},"attempts":[{"duration":0.0028,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0025}]}],"last":null}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_iteration" VALUES(5,'000002','each','succeeded',6,'040bc0049f2a96d2d3846275cdd9f139','','',7.74640899999212706461e-03,10,5,NULL,'re: zürich
','{}','{"steps":[{"node":"label","output":"re: Z\u00fcrich","settings":{"prompt":"Z\u00fcrich"},"attempts":[{"duration":0.0018,"usage":[10,5,null],"call_time":0.0016}]}],"last":"label"}','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_iteration" VALUES(7,'000000','each','succeeded',2,'55e0192abb479b657975f7750af1b251','','',0.00418245799937722,0,0,0.0,'re: one
','{}','{"steps":[{"node":"label","output":"re: one","settings":{"prompt":"one"},"reused":true}],"last":"label"}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_iteration" VALUES(8,'000001','each','failed',3,'fc48a66a950d77e99d90ea97ba81ac75','Step "label" failed: The model server refused the request (400). It said: "refused"','Label: request refused with 400',4.87426400013646343722e-03,0,0,0.0,'the model server refused the request (400). it said: "refused"
label: request refused with 400','{}','{"steps":[{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","settings":{"prompt":"bad"},"attempts":[{"duration":0.0024,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0021}]}],"last":null}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_iteration" VALUES(10,'000002','each','succeeded',3,'040bc0049f2a96d2d3846275cdd9f139','','',3.45179099986125947907e-03,0,0,0.0,'re: zürich
','{}','{"steps":[{"node":"label","output":"re: Z\u00fcrich","settings":{"prompt":"Z\u00fcrich"},"reused":true}],"last":"label"}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_iteration" VALUES(11,'000003','each','failed',4,'b9dba8e48feef00c5ee75549e5f8c4ea','Step "label" failed: The model server refused the request (400). It said: "refused"','Label: request refused with 400',4.79767000069841742515e-03,0,0,0.0,'the model server refused the request (400). it said: "refused"
label: request refused with 400','{}','{"steps":[{"node":"label","output":null,"status":"failed","error":"The model server refused the request (400). It said: \"refused\"","cause":"request refused with 400","settings":{"prompt":"bad typo"},"attempts":[{"duration":0.0019,"usage":[0,0,0.0],"error":"The model server refused the request (400). It said: \"refused\"","call_time":0.0017}]}],"last":null}','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_iteration" VALUES(13,'000000','each','succeeded',4,'76c759246e6c657bbe674446cf2d31b5','','',1.50129210005616187117e-02,10,5,NULL,'re: a
200
basehttp/0.6 python/3.11.7
tue, 29 dec 2026 12:02:49 gmt
15
application/json
/a

','{}','{"steps":[{"node":"say","output":"re: a","settings":{"prompt":"a"},"attempts":[{"duration":0.0024,"usage":[10,5,null],"call_time":0.0021}]},{"node":"fetch","output":{"status":200,"headers":{"server":"BaseHTTP/0.6 Python/3.11.7","date":"Tue, 29 Dec 2026 12:02:49 GMT","content-length":"15","content-type":"application/json"},"body":{"found":"/a"}},"settings":{"url":"~secret.SERVICE~/a","headers":{"X-Key":"~secret.STORED~"}},"attempts":[{"duration":0.0074,"usage":[0,0,0.0],"call_time":0.0017}]}],"last":"fetch"}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_iteration" VALUES(15,'000001','each','succeeded',6,'936c6dbcdbf436f00d21352c154d8811','','',8.3182899998064385727e-03,10,5,NULL,'re: b
200
basehttp/0.6 python/3.11.7
tue, 29 dec 2026 12:02:49 gmt
15
application/json
/b

','{}','{"steps":[{"node":"say","output":"re: b","settings":{"prompt":"b"},"attempts":[{"duration":0.0018,"usage":[10,5,null],"call_time":0.0015}]},{"node":"fetch","output":{"status":200,"headers":{"server":"BaseHTTP/0.6 Python/3.11.7","date":"Tue, 29 Dec 2026 12:02:49 GMT","content-length":"15","content-type":"application/json"},"body":{"found":"/b"}},"settings":{"url":"~secret.SERVICE~/b","headers":{"X-Key":"~secret.STORED~"}},"attempts":[{"duration":0.001,"usage":[0,0,0.0],"call_time":0.0006}]}],"last":"fetch"}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_iteration" VALUES(17,'000002','each','queued',6,'f69fe75217e76ddddff45c392ac538ee','','',NULL,0,0,0.0,'','{}','{"steps":[],"last":null}','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_iteration" VALUES(18,'000000','each','succeeded',9,'76c759246e6c657bbe674446cf2d31b5','','',1.4108317000136594288e-02,10,5,NULL,'re: a
yes
','{}','{"steps":[{"node":"draft","output":"re: a","settings":{"prompt":"a"},"attempts":[{"duration":0.0021,"usage":[10,5,null],"call_time":0.0019}]},{"node":"check","output":"yes","settings":{"question":"Send re: a?","options":["yes","no"]},"attempts":[{"duration":0.0036,"usage":[0,0,0.0]}],"child":null,"answered_by":"admin"}],"last":"check"}','97999fe8e3f54f118c9be4905826a7f1');
INSERT INTO "runs_iteration" VALUES(20,'000000','each','succeeded',3,'26062a88a3e85b09fbb61495acf7f9b9','','',2.57316749994060955941e-02,0,0,0.0,'
','{}','{"steps":[{"node":"child","output":null,"settings":{"flow":"double","inputs":{"n":1}},"attempts":[{"duration":0.0257,"usage":[0,0,0.0]}],"child":"5da0ba17-d0f6-4398-886c-5d9455eeb996","answered_by":null}],"last":"child"}','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_iteration" VALUES(22,'000001','each','succeeded',4,'d5910e299d15b3f4df2141461366a69b','','',1.43471649998900829814e-02,0,0,0.0,'
','{}','{"steps":[{"node":"child","output":null,"settings":{"flow":"double","inputs":{"n":2}},"attempts":[{"duration":0.0142,"usage":[0,0,0.0]}],"child":"74de1a3a-ab22-4d24-9c41-7f88acaa5ad8","answered_by":null}],"last":"child"}','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_iteration" VALUES(24,'000000','each_row','succeeded',2,'3995cac39f2c8ebeb08906c02d812b46','','',1.0193280004386906512e-03,0,0,0.0,'2

','{}','{"steps":[{"node":"double","output":2,"settings":{"inputs":{"n":1}},"attempts":[{"duration":0.0009,"usage":[0,0,0.0]}]}],"last":"double"}','36617a41da764562b7358963838cb035');
INSERT INTO "runs_iteration" VALUES(25,'000001','each_row','failed',2,'7828d918fd3e01c4b02a1f9d65c3b0c0','Input "n" should be a number, but is the text "x".','The row does not fit the flow''s inputs',6.27200006420025601983e-06,0,0,0.0,'','{}','{"steps":[],"last":null}','36617a41da764562b7358963838cb035');
INSERT INTO "runs_iteration" VALUES(26,'000000','each','succeeded',2,'','','',5.22076999914133921265e-04,0,0,0.0,'entry 00 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(27,'000001','each','succeeded',2,'','','',6.82069994581979699432e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(28,'000002','each','succeeded',2,'','','',5.82390002819011e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(29,'000003','each','succeeded',2,'','','',5.33599995833355933427e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(30,'000004','each','succeeded',2,'','','',5.27190004504518583416e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(31,'000005','each','succeeded',2,'','','',5.03250003021094e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(32,'000006','each','succeeded',2,'','','',4.7919999815349e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(33,'000007','each','succeeded',2,'','','',5.74569994569174e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(34,'000008','each','succeeded',2,'','','',4.3150999772478826344e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(35,'000009','each','succeeded',2,'','','',4.06660001317504793405e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(36,'000010','each','succeeded',2,'','','',4.22089997300645336508e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(37,'000011','each','succeeded',2,'','','',4.2150000808760523796e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(38,'000012','each','succeeded',2,'','','',4.29499996243976056575e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(39,'000013','each','succeeded',2,'','','',4.43520002590958e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(40,'000014','each','succeeded',2,'','','',4.93119996463065035641e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.

','{"writes":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list."]}}','{"steps":[{"node":"add","output":{"kept":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list."]}}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(41,'000015','each','succeeded',2,'','','',4.15679996876861e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",1]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",1]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(42,'000016','each','succeeded',2,'','','',4.70079994556726887822e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",2]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",2]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(43,'000017','each','succeeded',2,'','','',4.33710001743747852742e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",3]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",3]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(44,'000018','each','succeeded',2,'','','',4.64670001747435890138e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",4]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",4]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(45,'000019','each','succeeded',2,'','','',4.2800000301213003695e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",5]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",5]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(46,'000020','each','succeeded',2,'','','',4.25999996878090314567e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.
entry 20 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",6]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",6]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(47,'000021','each','succeeded',2,'','','',4.4103000618633814156e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.
entry 20 of an appended list.
entry 21 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",7]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",7]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(48,'000022','each','succeeded',2,'','','',4.23490000684978440403e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.
entry 20 of an appended list.
entry 21 of an appended list.
entry 22 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",8]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",8]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(49,'000023','each','succeeded',2,'','','',4.1477000195300206542e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.
entry 20 of an appended list.
entry 21 of an appended list.
entry 22 of an appended list.
entry 23 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",9]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",9]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(50,'000024','each','succeeded',2,'','','',4.22789998992811888456e-05,0,0,0.0,'entry 00 of an appended list.
entry 01 of an appended list.
entry 02 of an appended list.
entry 03 of an appended list.
entry 04 of an appended list.
entry 05 of an appended list.
entry 06 of an appended list.
entry 07 of an appended list.
entry 08 of an appended list.
entry 09 of an appended list.
entry 10 of an appended list.
entry 11 of an appended list.
entry 12 of an appended list.
entry 13 of an appended list.
entry 14 of an appended list.
entry 15 of an appended list.
entry 16 of an appended list.
entry 17 of an appended list.
entry 18 of an appended list.
entry 19 of an appended list.
entry 20 of an appended list.
entry 21 of an appended list.
entry 22 of an appended list.
entry 23 of an appended list.
entry 24 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",10]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",10]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(51,'000025','each','succeeded',2,'','','',4.16580005548894405364e-05,0,0,0.0,'entry 25 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",11]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",11]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(52,'000026','each','succeeded',2,'','','',4.26400001742877066135e-05,0,0,0.0,'entry 26 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",12]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",12]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(53,'000027','each','succeeded',2,'','','',4.25500002165790647268e-05,0,0,0.0,'entry 27 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",13]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",13]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(54,'000028','each','succeeded',2,'','','',4.38510005551506765186e-05,0,0,0.0,'entry 28 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",14]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",14]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(55,'000029','each','succeeded',2,'','','',4.39719997302745468914e-05,0,0,0.0,'entry 29 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",15]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",15]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(56,'000030','each','succeeded',2,'','','',4.42929995188023895025e-05,0,0,0.0,'entry 30 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",16]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",16]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(57,'000031','each','succeeded',2,'','','',4.42029995610937476158e-05,0,0,0.0,'entry 31 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",17]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",17]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(58,'000032','each','succeeded',2,'','','',4.35620004282100126147e-05,0,0,0.0,'entry 32 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",18]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",18]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(59,'000033','each','succeeded',2,'','','',4.20879996454459615051e-05,0,0,0.0,'entry 33 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",19]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",19]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(60,'000034','each','succeeded',2,'','','',4.54949995400966145098e-05,0,0,0.0,'entry 34 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",20]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",20]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(61,'000035','each','succeeded',2,'','','',4.30400004916009493172e-05,0,0,0.0,'entry 35 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",21]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",21]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(62,'000036','each','succeeded',2,'','','',4.29800002166302874684e-05,0,0,0.0,'entry 36 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",22]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",22]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(63,'000037','each','succeeded',2,'','','',4.16490001953206956386e-05,0,0,0.0,'entry 37 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",23]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",23]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(64,'000038','each','succeeded',2,'','','',4.2148999455093871802e-05,0,0,0.0,'entry 38 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",24]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",24]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(65,'000039','each','succeeded',2,'','','',4.2800000301213003695e-05,0,0,0.0,'entry 39 of an appended list.

','{"writes":{"kept":null},"spliced":[[["writes","kept"],":78c5fb60",25]]}','{"steps":[{"node":"add","output":{"kept":null},"spliced":[[["output","kept"],":78c5fb60",25]]}],"last":"add"}','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_iteration" VALUES(66,'000000','row','succeeded',2,'','','',4.80729000628343783318e-04,0,0,0.0,'nul \x00
{"b": 1, "a": null}

','{}','{"steps":[{"node":"cell","output":["nul \u0000","{\"b\": 1, \"a\": null}"],"attempts":[{"duration":0.0004,"usage":[0,0,0.0]}]}],"last":"cell"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(67,'000000000000','cell','succeeded',2,'','','',3.59270006811129860579e-05,0,0,0.0,'nul \x00
','{}','{"steps":[{"node":"show","output":"nul \u0000"}],"last":"show"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(68,'000000000001','cell','succeeded',2,'','','',4.63070000478182919323e-05,0,0,0.0,'{"b": 1, "a": null}
','{}','{"steps":[{"node":"show","output":"{\"b\": 1, \"a\": null}"}],"last":"show"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(69,'000001','row','succeeded',2,'','','',4.16609999774664174765e-04,0,0,0.0,'nul \x00
{"b": 1, "a": null}

','{}','{"steps":[{"node":"cell","output":["nul \u0000","{\"b\": 1, \"a\": null}"],"attempts":[{"duration":0.0004,"usage":[0,0,0.0]}]}],"last":"cell"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(70,'000001000000','cell','succeeded',2,'','','',2.55180002568522468209e-05,0,0,0.0,'nul \x00
','{}','{"steps":[{"node":"show","output":"nul \u0000"}],"last":"show"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(71,'000001000001','cell','succeeded',2,'','','',3.44740001310128718614e-05,0,0,0.0,'{"b": 1, "a": null}
','{}','{"steps":[{"node":"show","output":"{\"b\": 1, \"a\": null}"}],"last":"show"}','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_iteration" VALUES(74,'000001','each','waiting',10,'936c6dbcdbf436f00d21352c154d8811','','',NULL,0,0,0.0,'re: b

','{}','{"steps":[{"node":"draft","output":"re: b","settings":{"prompt":"b"},"attempts":[{"duration":0.0021,"usage":[10,5,null],"call_time":0.0018}]},{"node":"check","output":null,"status":"waiting","error":null,"cause":null,"settings":{"question":"Send re: b?","options":["yes","no"]}}],"last":null}','97999fe8e3f54f118c9be4905826a7f1');
CREATE TABLE "runs_run" ("id" char(32) NOT NULL PRIMARY KEY, "number" integer unsigned NOT NULL CHECK ("number" >= 0), "firing" text NOT NULL, "parent_node" text NOT NULL, "parent_path" text NOT NULL, "ancestry" text NOT NULL, "inputs" text NOT NULL, "sources" text NOT NULL, "trial" integer unsigned NULL CHECK ("trial" >= 0), "focus" text NOT NULL, "reuses_from" integer unsigned NULL CHECK ("reuses_from" >= 0), "fresh" text NOT NULL, "batch" text NOT NULL, "edits" text NOT NULL, "max_tokens" bigint unsigned NULL CHECK ("max_tokens" >= 0), "max_cost" real NULL, "status" varchar(16) NOT NULL, "seq" bigint unsigned NOT NULL CHECK ("seq" >= 0), "cleared_at" bigint unsigned NOT NULL CHECK ("cleared_at" >= 0), "error" text NOT NULL, "reason" text NOT NULL, "loops" text NOT NULL, "node_counts" text NOT NULL, "in_flight" text NOT NULL, "prompt_tokens" bigint unsigned NOT NULL CHECK ("prompt_tokens" >= 0), "completion_tokens" bigint unsigned NOT NULL CHECK ("completion_tokens" >= 0), "cost" real NULL, "steps" text NOT NULL, "output" text NOT NULL, "variables" text NOT NULL, "supervised" bool NOT NULL, "request" varchar(8) NOT NULL, "wakes" bigint unsigned NOT NULL CHECK ("wakes" >= 0), "watchers" text NOT NULL, "lease_owner" text NOT NULL, "lease_token" bigint unsigned NOT NULL CHECK ("lease_token" >= 0), "lease_until" datetime NULL, "created_at" datetime NOT NULL, "started_at" datetime NULL, "finished_at" datetime NULL, "flow_id" char(32) NOT NULL REFERENCES "flows_flow" ("id") DEFERRABLE INITIALLY DEFERRED, "started_by_id" integer NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "trigger_id" char(32) NULL REFERENCES "triggers_trigger" ("id") DEFERRABLE INITIALLY DEFERRED, "version_id" bigint NOT NULL REFERENCES "flows_flowversion" ("id") DEFERRABLE INITIALLY DEFERRED, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED, "parent_id" char(32) NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, "retry_of_id" char(32) NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_run_per_number" UNIQUE ("flow_id", "number"), CONSTRAINT "one_run_per_firing" UNIQUE ("trigger_id", "firing"));
INSERT INTO "runs_run" VALUES('277e3276dca646bdaeb140552cb827a0',1,'','','','','{"rows":{"value":[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]}}','{"rows":{"name":"rows.xlsx","cell_types":"values/1/5eb1501ef17176a81ac7827c66a2e4fe48e61e4a2b41e7ad312c2a2cdb488753"}}',3,'{}',0,'[]','{}','{}',NULL,NULL,'partial',7,0,'','','{"each":{"total":3,"succeeded":2,"failed":1,"running":0,"waiting":0,"source_total":4}}','{"label":{"succeeded":2,"failed":1},"start":{"succeeded":1},"each":{"succeeded":1}}','{}',20,10,NULL,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"loop":"each","collect":"position"},"attempts":[{"duration":0.8427,"usage":[20,10,null]}],"settings":{"value":null}}]','{"loop":"each","collect":"position"}','{"rows":{"value":[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]},"loop_errors":{"value":[{"index":1,"item":{"text":"bad","due":"2026-02-06"},"error":"Step \"label\" failed: The model server refused the request (400). It said: \"refused\""}]},"loop_outputs":{"loop":"each","collect":"position"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:48.014661','2026-12-29 12:02:48.116837','2026-12-29 12:02:49.006792','e474483de1484af9a24686a9ddf74370',1,NULL,3,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('5fe9fc97d61a46808ce217ef9ff86a7d',2,'','','','','{"rows":{"value":[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]}}','{"rows":{"name":"rows.xlsx","cell_types":"values/1/5eb1501ef17176a81ac7827c66a2e4fe48e61e4a2b41e7ad312c2a2cdb488753"}}',NULL,'{}',0,'[]','{}','{}',NULL,NULL,'partial',5,0,'','','{"each":{"total":4,"succeeded":2,"failed":2,"running":0,"waiting":0,"source_total":4}}','{"label":{"succeeded":2,"failed":2},"start":{"succeeded":1},"each":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"loop":"each","collect":"position"},"attempts":[{"duration":0.0184,"usage":[0,0,0.0]}],"settings":{"value":null}}]','{"loop":"each","collect":"position"}','{"rows":{"value":[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]},"loop_errors":{"value":[{"index":1,"item":{"text":"bad","due":"2026-02-06"},"error":"Step \"label\" failed: The model server refused the request (400). It said: \"refused\""},{"index":3,"item":{"text":"bad typo","due":"2026-04-08"},"error":"Step \"label\" failed: The model server refused the request (400). It said: \"refused\""}]},"loop_outputs":{"loop":"each","collect":"position"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:49.081128','2026-12-29 12:02:49.091528','2026-12-29 12:02:49.123526','e474483de1484af9a24686a9ddf74370',1,NULL,3,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('56b9d62fef5548fb8a2d48beb8456f3f',1,'','','','','{"rows":{"value":["a","b","c"]}}','{}',NULL,'{}',NULL,'[]','{}','{}',20,NULL,'paused',7,0,'','The run has used 30 tokens, and its cap is 20. Resume it with a higher cap.','{"each":{"total":3,"succeeded":2,"failed":0,"running":0,"waiting":0,"source_total":3}}','{"say":{"succeeded":2},"fetch":{"succeeded":2},"start":{"succeeded":1}}','{}',20,10,NULL,'[{"node":"start","output":{"value":null},"settings":{"value":null}}]','{"value":null}','{"rows":{"value":["a","b","c"]}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:49.205773','2026-12-29 12:02:49.299029',NULL,'84f81887c3914d8aabca11108981c48b',1,NULL,4,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('97999fe8e3f54f118c9be4905826a7f1',1,'','','','','{"rows":{"value":["a","b"]}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'waiting',11,0,'','','{"each":{"total":2,"succeeded":1,"failed":0,"running":0,"waiting":1,"source_total":2}}','{"draft":{"succeeded":2},"check":{"succeeded":1,"waiting":1},"start":{"succeeded":1},"each":{"waiting":1}}','{}',20,10,NULL,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"value":null},"status":"waiting","error":null,"cause":null,"settings":{"value":null}}]','{"value":null}','{"rows":{"value":["a","b"]}}',1,'',1,'{}','',5,NULL,'2026-12-29 12:02:49.477271','2026-12-29 12:02:49.506105',NULL,'70fdf02155bc479c8a03e4cde9007953',1,NULL,5,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('6115f0e5f88a44d39cffb2b8c6c93b1a',1,'','','','','{"rows":{"value":[1,2]}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',5,0,'','','{"each":{"total":2,"succeeded":2,"failed":0,"running":0,"waiting":0,"source_total":2}}','{"child":{"succeeded":2},"start":{"succeeded":1},"each":{"succeeded":1},"gather":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"loop":"each","collect":"position"},"attempts":[{"duration":0.0409,"usage":[0,0,0.0]}],"settings":{"value":null}},{"node":"gather","output":{"value":[2,4]},"settings":{"value":null}}]','{"value":[2,4]}','{"rows":{"value":[1,2]},"loop_errors":{"value":[]},"loop_outputs":{"loop":"each","collect":"position"}}',1,'',2,'{}','',2,NULL,'2026-12-29 12:02:49.677922','2026-12-29 12:02:49.714395','2026-12-29 12:02:49.810539','2e5fd239b4124a07af8d86b2a81dcfb1',1,NULL,6,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('5da0ba17d0f64398886c5d9455eeb996',1,'','child','000000','6115f0e5f88a44d39cffb2b8c6c93b1a','{"n":{"value":1}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',3,0,'','','{}','{"start":{"succeeded":1},"double":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"double","output":{"value":2},"settings":{"value":{"inputs":{"n":1}}},"attempts":[{"duration":0.0131,"usage":[0,0,0.0]}]}]','{"value":2}','{"n":{"value":1}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:49.747013','2026-12-29 12:02:49.752845','2026-12-29 12:02:49.775916','f9988852c44642829be78c1dc03eea79',1,NULL,1,1,'6115f0e5f88a44d39cffb2b8c6c93b1a',NULL);
INSERT INTO "runs_run" VALUES('74de1a3aab224d249c417f88acaa5ad8',2,'','child','000001','6115f0e5f88a44d39cffb2b8c6c93b1a','{"n":{"value":2}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',3,0,'','','{}','{"start":{"succeeded":1},"double":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"double","output":{"value":4},"settings":{"value":{"inputs":{"n":2}}},"attempts":[{"duration":0.0053,"usage":[0,0,0.0]}]}]','{"value":4}','{"n":{"value":2}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:49.761235','2026-12-29 12:02:49.766989','2026-12-29 12:02:49.787178','f9988852c44642829be78c1dc03eea79',1,NULL,1,1,'6115f0e5f88a44d39cffb2b8c6c93b1a',NULL);
INSERT INTO "runs_run" VALUES('36617a41da764562b7358963838cb035',3,'','','','','{"rows":{"value":[{"n":1,"note":"kept"},{"n":"x"}]}}','{}',NULL,'{}',NULL,'[]','{"on_error":"continue","concurrency":1,"columns":{}}','{}',NULL,NULL,'partial',3,0,'','','{"each_row":{"total":2,"succeeded":1,"failed":1,"running":0,"waiting":0,"source_total":2}}','{"double":{"succeeded":1},"start":{"succeeded":1},"each_row":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each_row","output":{"loop":"each_row","collect":"last"},"attempts":[{"duration":0.0017,"usage":[0,0,0.0]}],"settings":{"value":null}}]','{"loop":"each_row","collect":"last"}','{"rows":{"value":[{"n":1,"note":"kept"},{"n":"x"}]},"loop_errors":{"value":[{"index":1,"item":{"n":"x"},"error":"Input \"n\" should be a number, but is the text \"x\"."}]},"loop_outputs":{"loop":"each_row","collect":"last"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:49.953728','2026-12-29 12:02:50.022171','2026-12-29 12:02:50.037643','f9988852c44642829be78c1dc03eea79',1,NULL,7,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('88e6b3a8a40b45308580efe3671056b9',1,'','','','','{"rows":{"value":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',3,0,'','','{"each":{"total":40,"succeeded":40,"failed":0,"running":0,"waiting":0,"source_total":40}}','{"add":{"succeeded":40},"start":{"succeeded":1},"each":{"succeeded":1},"large":{"succeeded":1},"result":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"loop":"each","collect":"position"},"attempts":[{"duration":0.0063,"usage":[0,0,0.0]}],"settings":{"value":null}},{"node":"large","output":{"blob":"values/1/b6d01e653ff73a4a65a1e9e0875e73d1bd5de9adddfb11d933808aa5e07182b2","size":9002},"settings":{"value":null}},{"node":"result","output":{"value":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]},"settings":{"value":null}}]','{"value":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]}','{"rows":{"value":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]},"kept":{"value":["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]},"loop_errors":{"value":[]},"loop_outputs":{"loop":"each","collect":"position"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:50.169749','2026-12-29 12:02:50.229245','2026-12-29 12:02:50.255025','7427b7c6dfa94245b03c3f6f0eeb1bcd',1,NULL,8,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('8a8d0e9b83dd484da55ea1af9debc5d9',1,'','','','','{}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',3,0,'','','{"row":{"total":2,"succeeded":2,"failed":0,"running":0,"waiting":0,"source_total":2},"cell":{"total":4,"succeeded":4,"failed":0,"running":0,"waiting":0,"source_total":4}}','{"cell":{"succeeded":2},"show":{"succeeded":4},"start":{"succeeded":1},"row":{"succeeded":1},"any":{"succeeded":1},"size":{"succeeded":1},"result":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"row","output":{"loop":"row","collect":"position"},"attempts":[{"duration":0.0014,"usage":[0,0,0.0]}],"settings":{"value":null}},{"node":"any","output":{"value":true},"settings":{"value":null}},{"node":"size","output":{"value":"2"},"settings":{"value":null}},{"node":"result","output":{"loop":"row","collect":"position"},"settings":{"value":null}}]','{"loop":"row","collect":"position"}','{"cells":{"value":["nul \u0000",{"b":1,"a":null}]},"loop_errors":{"value":[]},"loop_outputs":{"loop":"row","collect":"position"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:50.386747','2026-12-29 12:02:50.436957','2026-12-29 12:02:50.454299','dcdd7c09303c4406bd481607c918270f',1,NULL,9,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('77625f0bb5994567a9d37419b0ee3ef6',2,'','','','','{"rows":{"value":"no list"}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'failed',3,0,'Loop "each" failed: Its "items" must give a list, but gave the text "no list".','','{}','{"start":{"succeeded":1},"each":{"failed":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"each","output":{"value":null},"status":"failed","error":"Its \"items\" must give a list, but gave the text \"no list\".","cause":"its items are not a list","attempts":[{"duration":0.0001,"usage":[0,0,0.0],"error":"Its \"items\" must give a list, but gave the text \"no list\"."}],"settings":{"value":null}}]','{"value":null}','{"rows":{"value":"no list"}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:50.604228','2026-12-29 12:02:50.645929','2026-12-29 12:02:50.664426','7427b7c6dfa94245b03c3f6f0eeb1bcd',1,NULL,8,1,NULL,NULL);
INSERT INTO "runs_run" VALUES('5ea1e85fde3640da8f494d0f6cdc8912',4,'webhook a7937b64b8caa58f03721bb6bacf5c78cb235febe0e70b1b84cd99541461a08e','','','','{"n":{"value":4}}','{}',NULL,'{}',NULL,'[]','{}','{}',NULL,NULL,'succeeded',3,0,'','','{}','{"start":{"succeeded":1},"double":{"succeeded":1}}','{}',0,0,0.0,'[{"node":"start","output":{"value":null},"settings":{"value":null}},{"node":"double","output":{"value":8},"settings":{"value":{"inputs":{"n":4}}},"attempts":[{"duration":0.0017,"usage":[0,0,0.0]}]}]','{"value":8}','{"n":{"value":4}}',1,'',0,'{}','',2,NULL,'2026-12-29 12:02:50.814881','2026-12-29 12:02:50.855741','2026-12-29 12:02:50.875198','f9988852c44642829be78c1dc03eea79',NULL,'3a8ce32ee74b42049c27e577a48982de',1,1,NULL,NULL);
CREATE TABLE "runs_runfile" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "name" text NOT NULL, "stored_as" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_file_per_name" UNIQUE ("run_id", "name"));
INSERT INTO "runs_runfile" VALUES(1,'000001000000000000','0.txt','runs/277e3276-dca6-46bd-aeb1-40552cb827a0/0.txt','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_runfile" VALUES(2,'000001000002000000','2.txt','runs/277e3276-dca6-46bd-aeb1-40552cb827a0/2.txt','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_runfile" VALUES(3,'000001000000000000','0.txt','runs/5fe9fc97-d61a-4680-8ce2-17ef9ff86a7d/0.txt','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_runfile" VALUES(4,'000001000002000000','2.txt','runs/5fe9fc97-d61a-4680-8ce2-17ef9ff86a7d/2.txt','5fe9fc97d61a46808ce217ef9ff86a7d');
CREATE TABLE "runs_sourcepage" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "loop" text NOT NULL, "count" integer unsigned NOT NULL CHECK ("count" >= 0), "whole" bigint unsigned NOT NULL CHECK ("whole" >= 0), "items" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_page_per_path" UNIQUE ("run_id", "loop", "path"));
INSERT INTO "runs_sourcepage" VALUES(1,'000000','each',3,4,'[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"}]','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_sourcepage" VALUES(2,'000000','each',4,4,'[{"text":"one","due":"2026-01-05"},{"text":"bad","due":"2026-02-06"},{"text":"Z\u00fcrich","due":"2026-03-07"},{"text":"bad typo","due":"2026-04-08"}]','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_sourcepage" VALUES(3,'000000','each',3,3,'["a","b","c"]','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_sourcepage" VALUES(4,'000000','each',2,2,'["a","b"]','97999fe8e3f54f118c9be4905826a7f1');
INSERT INTO "runs_sourcepage" VALUES(5,'000000','each',2,2,'[1,2]','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_sourcepage" VALUES(6,'000000','each_row',2,2,'[{"n":1,"note":"kept"},{"n":"x"}]','36617a41da764562b7358963838cb035');
INSERT INTO "runs_sourcepage" VALUES(7,'000000','each',40,40,'["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list.","entry 39 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_sourcepage" VALUES(8,'000000','row',2,2,'null','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_sourcepage" VALUES(9,'000000000000','cell',2,2,'["nul \u0000",{"b":1,"a":null}]','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_sourcepage" VALUES(10,'000001000000','cell',2,2,'["nul \u0000",{"b":1,"a":null}]','8a8d0e9b83dd484da55ea1af9debc5d9');
CREATE TABLE "runs_splice" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "place" text NOT NULL, "number" bigint unsigned NOT NULL CHECK ("number" >= 0), "head" integer unsigned NOT NULL CHECK ("head" >= 0), "tail" integer unsigned NOT NULL CHECK ("tail" >= 0), "part" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_splice_per_number" UNIQUE ("run_id", "place", "number"));
INSERT INTO "runs_splice" VALUES(1,':78c5fb60',1,0,0,'["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(2,':78c5fb60',2,16,0,'["entry 16 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(3,':78c5fb60',3,17,0,'["entry 17 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(4,':78c5fb60',4,18,0,'["entry 18 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(5,':78c5fb60',5,19,0,'["entry 19 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(6,':78c5fb60',6,20,0,'["entry 20 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(7,':78c5fb60',7,0,0,'["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(8,':78c5fb60',8,22,0,'["entry 22 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(9,':78c5fb60',9,23,0,'["entry 23 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(10,':78c5fb60',10,24,0,'["entry 24 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(11,':78c5fb60',11,25,0,'["entry 25 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(12,':78c5fb60',12,26,0,'["entry 26 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(13,':78c5fb60',13,27,0,'["entry 27 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(14,':78c5fb60',14,0,0,'["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(15,':78c5fb60',15,29,0,'["entry 29 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(16,':78c5fb60',16,30,0,'["entry 30 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(17,':78c5fb60',17,31,0,'["entry 31 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(18,':78c5fb60',18,32,0,'["entry 32 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(19,':78c5fb60',19,33,0,'["entry 33 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(20,':78c5fb60',20,34,0,'["entry 34 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(21,':78c5fb60',21,35,0,'["entry 35 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(22,':78c5fb60',22,36,0,'["entry 36 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(23,':78c5fb60',23,37,0,'["entry 37 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(24,':78c5fb60',24,0,0,'["entry 00 of an appended list.","entry 01 of an appended list.","entry 02 of an appended list.","entry 03 of an appended list.","entry 04 of an appended list.","entry 05 of an appended list.","entry 06 of an appended list.","entry 07 of an appended list.","entry 08 of an appended list.","entry 09 of an appended list.","entry 10 of an appended list.","entry 11 of an appended list.","entry 12 of an appended list.","entry 13 of an appended list.","entry 14 of an appended list.","entry 15 of an appended list.","entry 16 of an appended list.","entry 17 of an appended list.","entry 18 of an appended list.","entry 19 of an appended list.","entry 20 of an appended list.","entry 21 of an appended list.","entry 22 of an appended list.","entry 23 of an appended list.","entry 24 of an appended list.","entry 25 of an appended list.","entry 26 of an appended list.","entry 27 of an appended list.","entry 28 of an appended list.","entry 29 of an appended list.","entry 30 of an appended list.","entry 31 of an appended list.","entry 32 of an appended list.","entry 33 of an appended list.","entry 34 of an appended list.","entry 35 of an appended list.","entry 36 of an appended list.","entry 37 of an appended list.","entry 38 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_splice" VALUES(25,':78c5fb60',25,39,0,'["entry 39 of an appended list."]','88e6b3a8a40b45308580efe3671056b9');
CREATE TABLE "runs_strip" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "loop" text NOT NULL, "seq" bigint unsigned NOT NULL CHECK ("seq" >= 0), "letters" text NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_strip_per_path" UNIQUE ("run_id", "loop", "path"));
INSERT INTO "runs_strip" VALUES(1,'000000','each',6,'sfs','277e3276dca646bdaeb140552cb827a0');
INSERT INTO "runs_strip" VALUES(5,'000000','each',4,'sfsf','5fe9fc97d61a46808ce217ef9ff86a7d');
INSERT INTO "runs_strip" VALUES(8,'000000','each',6,'ssq','56b9d62fef5548fb8a2d48beb8456f3f');
INSERT INTO "runs_strip" VALUES(11,'000000','each',10,'sw','97999fe8e3f54f118c9be4905826a7f1');
INSERT INTO "runs_strip" VALUES(13,'000000','each',4,'ss','6115f0e5f88a44d39cffb2b8c6c93b1a');
INSERT INTO "runs_strip" VALUES(16,'000000','each_row',2,'sf','36617a41da764562b7358963838cb035');
INSERT INTO "runs_strip" VALUES(17,'000000','each',2,'ssssssssssssssssssssssssssssssssssssssss','88e6b3a8a40b45308580efe3671056b9');
INSERT INTO "runs_strip" VALUES(18,'000000','row',2,'ss','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_strip" VALUES(19,'000000000000','cell',2,'ss','8a8d0e9b83dd484da55ea1af9debc5d9');
INSERT INTO "runs_strip" VALUES(20,'000001000000','cell',2,'ss','8a8d0e9b83dd484da55ea1af9debc5d9');
CREATE TABLE "runs_wake" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "path" text NOT NULL, "node" text NOT NULL, "restarts" bool NOT NULL, "run_id" char(32) NOT NULL REFERENCES "runs_run" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "secrets_storedsecret" ("id" char(32) NOT NULL PRIMARY KEY, "name" varchar(100) NOT NULL, "encrypted_value" text NOT NULL, "hosts" text NOT NULL CHECK ((JSON_VALID("hosts") OR "hosts" IS NULL)), "updated_at" datetime NOT NULL, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_secret_per_name" UNIQUE ("workspace_id", "name"));
INSERT INTO "secrets_storedsecret" VALUES('7da64d2093aa476bb6ff77008ca76ab4','STORED','gAAAAABrM6Fm6cagsklOQNuHWkjHU1daxUG8nF05VBXfRgqIkQbtegZig2rCtSgv_jfCdzBvjijd7u8FYnntoIoES6cYECSFk6RilqRTOKv8kdzVd4pb1ys=','[]','2026-12-29 12:02:46.853849',1);
CREATE TABLE "triggers_trigger" ("digest" varchar(64) NOT NULL, "ending" varchar(4) NOT NULL, "id" char(32) NOT NULL PRIMARY KEY, "kind" varchar(16) NOT NULL, "enabled" bool NOT NULL, "inputs" text NOT NULL, "max_tokens" bigint unsigned NULL CHECK ("max_tokens" >= 0), "max_cost" real NULL, "fault" text NOT NULL, "created_at" datetime NOT NULL, "per_minute" integer unsigned NOT NULL CHECK ("per_minute" >= 0), "minute_began" datetime NULL, "minute_requests" integer unsigned NOT NULL CHECK ("minute_requests" >= 0), "cron" varchar(200) NOT NULL, "time_zone" varchar(64) NOT NULL, "next_at" datetime NULL, "flow_id" char(32) NOT NULL REFERENCES "flows_flow" ("id") DEFERRABLE INITIALLY DEFERRED, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "triggers_trigger" VALUES('01025a518bb1669548acec627515f34de898f10ec626b8ccc9a1aa712b778d77','14ff','3a8ce32ee74b42049c27e577a48982de','webhook',1,'{}',NULL,NULL,'','2026-12-29 12:02:47.556300',60,'2026-12-29 12:02:50.802850',1,'','UTC',NULL,'f9988852c44642829be78c1dc03eea79',1);
INSERT INTO "triggers_trigger" VALUES('','','af5150bb1587403daa348a4728e59a45','schedule',1,'{"n":1}',NULL,NULL,'','2026-12-29 12:02:47.628006',60,NULL,0,'0 9 29 2 *','Europe/Paris','2028-02-29 08:00:00','f9988852c44642829be78c1dc03eea79',1);
CREATE TABLE "workspaces_invitation" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "digest" varchar(64) NOT NULL, "ending" varchar(4) NOT NULL, "note" varchar(100) NOT NULL, "role" varchar(16) NOT NULL, "created_at" datetime NOT NULL, "expires_at" datetime NOT NULL, "used_at" datetime NULL, "used_by_id" integer NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "workspaces_invitation" VALUES(1,'a6b72cb2a0a1c6787a3b02c71f50c77b29d20ee121268d2fda7fdfdc4c1b47ae','78e5','unused','viewer','2026-12-29 12:02:46.414975','2027-01-05 12:02:46.414722',NULL,NULL,1);
INSERT INTO "workspaces_invitation" VALUES(2,'3510aa34fcd668c586d480c1c8467911b4ecd22f25abcd7ec7b6a292d945ecb5','ada9','used','reviewer','2026-12-29 12:02:46.416219','2027-01-05 12:02:46.416094','2026-12-29 12:02:46.727630',2,1);
CREATE TABLE "workspaces_membership" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "role" varchar(16) NOT NULL, "user_id" integer NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED, "workspace_id" bigint NOT NULL REFERENCES "workspaces_workspace" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "one_role_per_workspace" UNIQUE ("workspace_id", "user_id"));
INSERT INTO "workspaces_membership" VALUES(1,'reviewer',2,1);
CREATE TABLE "workspaces_token" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "digest" varchar(64) NOT NULL, "ending" varchar(4) NOT NULL, "name" varchar(100) NOT NULL, "created_at" datetime NOT NULL, "user_id" integer NOT NULL REFERENCES "auth_user" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "workspaces_token" VALUES(1,'a37066d761d02e36cd31bd6d2a84e7a85f9b092f81507e37298727158b29986b','a0ff','','2026-12-29 12:02:44.357156',1);
CREATE TABLE "workspaces_workspace" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" varchar(100) NOT NULL, "slug" varchar(50) NOT NULL UNIQUE, "created_at" datetime NOT NULL);
INSERT INTO "workspaces_workspace" VALUES(1,'Default','default','2026-12-29 12:02:43.055072');
INSERT INTO "workspaces_workspace" VALUES(2,'Second','second','2026-12-29 12:02:46.412592');
CREATE UNIQUE INDEX "auth_group_permissions_group_id_permission_id_0cd325b0_uniq" ON "auth_group_permissions" ("group_id", "permission_id");
CREATE INDEX "auth_group_permissions_group_id_b120cbf9" ON "auth_group_permissions" ("group_id");
CREATE INDEX "auth_group_permissions_permission_id_84c5c92e" ON "auth_group_permissions" ("permission_id");
CREATE UNIQUE INDEX "auth_user_groups_user_id_group_id_94350c0c_uniq" ON "auth_user_groups" ("user_id", "group_id");
CREATE INDEX "auth_user_groups_user_id_6a12ed8b" ON "auth_user_groups" ("user_id");
CREATE INDEX "auth_user_groups_group_id_97559544" ON "auth_user_groups" ("group_id");
CREATE UNIQUE INDEX "auth_user_user_permissions_user_id_permission_id_14a6b632_uniq" ON "auth_user_user_permissions" ("user_id", "permission_id");
CREATE INDEX "auth_user_user_permissions_user_id_a95ead1b" ON "auth_user_user_permissions" ("user_id");
CREATE INDEX "auth_user_user_permissions_permission_id_1fbb5f2c" ON "auth_user_user_permissions" ("permission_id");
CREATE INDEX "django_admin_log_content_type_id_c4bce8eb" ON "django_admin_log" ("content_type_id");
CREATE INDEX "django_admin_log_user_id_c564eba6" ON "django_admin_log" ("user_id");
CREATE INDEX "workspaces_token_digest_4bc22390" ON "workspaces_token" ("digest");
CREATE INDEX "workspaces_token_user_id_bdfded90" ON "workspaces_token" ("user_id");
CREATE INDEX "workspaces_invitation_digest_17121a52" ON "workspaces_invitation" ("digest");
CREATE INDEX "workspaces_invitation_used_by_id_e2da7e4a" ON "workspaces_invitation" ("used_by_id");
CREATE INDEX "workspaces_invitation_workspace_id_5f5d7eee" ON "workspaces_invitation" ("workspace_id");
CREATE INDEX "workspaces_membership_user_id_96a9ee37" ON "workspaces_membership" ("user_id");
CREATE INDEX "workspaces_membership_workspace_id_03c7ef39" ON "workspaces_membership" ("workspace_id");
CREATE INDEX "flows_flow_workspace_id_f0dd6fc6" ON "flows_flow" ("workspace_id");
CREATE INDEX "flows_flow_published_id_70b37373" ON "flows_flow" ("published_id");
CREATE INDEX "flows_attachment_flow_id_9d868f9f" ON "flows_attachment" ("flow_id");
CREATE INDEX "flows_flowversion_flow_id_cdf3488c" ON "flows_flowversion" ("flow_id");
CREATE INDEX "triggers_trigger_digest_b3f8b8f3" ON "triggers_trigger" ("digest");
CREATE INDEX "triggers_trigger_next_at_3ad08bc1" ON "triggers_trigger" ("next_at");
CREATE INDEX "triggers_trigger_flow_id_89d39d82" ON "triggers_trigger" ("flow_id");
CREATE INDEX "triggers_trigger_workspace_id_93360a59" ON "triggers_trigger" ("workspace_id");
CREATE INDEX "runs_run_ancestry_c21d9f91" ON "runs_run" ("ancestry");
CREATE INDEX "runs_run_flow_id_a3ec0b86" ON "runs_run" ("flow_id");
CREATE INDEX "runs_run_started_by_id_a07a0b28" ON "runs_run" ("started_by_id");
CREATE INDEX "runs_run_version_id_a5ac8674" ON "runs_run" ("version_id");
CREATE INDEX "runs_run_workspace_id_c1222b68" ON "runs_run" ("workspace_id");
CREATE INDEX "runs_run_parent_id_8594b290" ON "runs_run" ("parent_id");
CREATE INDEX "runs_run_retry_of_id_ce32c0bf" ON "runs_run" ("retry_of_id");
CREATE INDEX "runs_run_status_d78105_idx" ON "runs_run" ("status", "trigger_id");
CREATE INDEX "runs_run_created_4feab1_idx" ON "runs_run" ("created_at");
CREATE INDEX "runs_run_workspa_c99f76_idx" ON "runs_run" ("workspace_id", "created_at");
CREATE INDEX "runs_iterat_run_id_34f945_idx" ON "runs_iteration" ("run_id", "status", "loop", "cause", "path");
CREATE INDEX "runs_iterat_run_id_320820_idx" ON "runs_iteration" ("run_id", "seq");
CREATE INDEX "runs_errandrow_ask_id_eb3a10a0" ON "runs_errandrow" ("ask_id");
CREATE INDEX "runs_errandrow_child_id_b40ef973" ON "runs_errandrow" ("child_id");
CREATE INDEX "runs_errand_item_64e23d_idx" ON "runs_errandrow" ("item", "node", "run_id");
CREATE INDEX "runs_call_key_0938e6_idx" ON "runs_call" ("key", "run_id");
CREATE INDEX "runs_wake_run_id_ad348d_idx" ON "runs_wake" ("run_id", "id");
CREATE INDEX "asks_ask_workspa_5d0c95_idx" ON "asks_ask" ("workspace_id", "status", "created_at");
CREATE INDEX "asks_ask_run_id_89075c_idx" ON "asks_ask" ("run_id", "status");
CREATE INDEX "asks_ask_created_4b975c_idx" ON "asks_ask" ("created_at");
CREATE UNIQUE INDEX "django_content_type_app_label_model_76bd3d3b_uniq" ON "django_content_type" ("app_label", "model");
CREATE UNIQUE INDEX "auth_permission_content_type_id_codename_01ab375a_uniq" ON "auth_permission" ("content_type_id", "codename");
CREATE INDEX "auth_permission_content_type_id_2f476e4b" ON "auth_permission" ("content_type_id");
CREATE INDEX "axes_accessattempt_user_agent_ad89678b" ON "axes_accessattempt" ("user_agent");
CREATE INDEX "axes_accessattempt_ip_address_10922d9c" ON "axes_accessattempt" ("ip_address");
CREATE INDEX "axes_accessattempt_username_3f2d4ca0" ON "axes_accessattempt" ("username");
CREATE UNIQUE INDEX "axes_accessattempt_username_ip_address_user_agent_8ea22282_uniq" ON "axes_accessattempt" ("username", "ip_address", "user_agent");
CREATE INDEX "axes_accessfailurelog_user_agent_ea145dda" ON "axes_accessfailurelog" ("user_agent");
CREATE INDEX "axes_accessfailurelog_ip_address_2e9f5a7f" ON "axes_accessfailurelog" ("ip_address");
CREATE INDEX "axes_accessfailurelog_username_a8b7e8a4" ON "axes_accessfailurelog" ("username");
CREATE INDEX "axes_accesslog_user_agent_0e659004" ON "axes_accesslog" ("user_agent");
CREATE INDEX "axes_accesslog_ip_address_86b417e5" ON "axes_accesslog" ("ip_address");
CREATE INDEX "axes_accesslog_username_df93064b" ON "axes_accesslog" ("username");
CREATE INDEX "connections_storedconnection_workspace_id_909d7231" ON "connections_storedconnection" ("workspace_id");
CREATE INDEX "secrets_storedsecret_workspace_id_63be6727" ON "secrets_storedsecret" ("workspace_id");
CREATE INDEX "django_session_expire_date_a5c62663" ON "django_session" ("expire_date");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('django_migrations',37);
INSERT INTO "sqlite_sequence" VALUES('django_admin_log',0);
INSERT INTO "sqlite_sequence" VALUES('flows_flowversion',9);
INSERT INTO "sqlite_sequence" VALUES('runs_iteration',75);
INSERT INTO "sqlite_sequence" VALUES('runs_itemedit',1);
INSERT INTO "sqlite_sequence" VALUES('runs_errandrow',4);
INSERT INTO "sqlite_sequence" VALUES('runs_call',17);
INSERT INTO "sqlite_sequence" VALUES('runs_runfile',4);
INSERT INTO "sqlite_sequence" VALUES('runs_sourcepage',10);
INSERT INTO "sqlite_sequence" VALUES('runs_splice',25);
INSERT INTO "sqlite_sequence" VALUES('runs_strip',23);
INSERT INTO "sqlite_sequence" VALUES('django_content_type',32);
INSERT INTO "sqlite_sequence" VALUES('auth_permission',128);
INSERT INTO "sqlite_sequence" VALUES('auth_group',0);
INSERT INTO "sqlite_sequence" VALUES('auth_user',2);
INSERT INTO "sqlite_sequence" VALUES('axes_accessattempt',0);
INSERT INTO "sqlite_sequence" VALUES('axes_accesslog',0);
INSERT INTO "sqlite_sequence" VALUES('workspaces_workspace',2);
INSERT INTO "sqlite_sequence" VALUES('workspaces_token',1);
INSERT INTO "sqlite_sequence" VALUES('workspaces_invitation',2);
INSERT INTO "sqlite_sequence" VALUES('workspaces_membership',1);
INSERT INTO "sqlite_sequence" VALUES('flows_attachment',1);
INSERT INTO "sqlite_sequence" VALUES('runs_wake',3);
COMMIT;
