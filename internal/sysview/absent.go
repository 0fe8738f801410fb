package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// absent has the catalogs of features that Barge lacks, which clients join all the same.
// Their columns are listed as layout wants them.
var absent = []struct {
	oid           catalog.OID
	name, columns string
}{
	{1417, "pg_foreign_server", `oid:oid srvname srvowner:oid srvfdw:oid srvtype:text srvversion:text srvacl:_aclitem srvoptions:_text`},
	{1418, "pg_user_mapping", `oid:oid umuser:oid umserver:oid umoptions:_text`},
	{2328, "pg_foreign_data_wrapper", `oid:oid fdwname fdwowner:oid fdwhandler:oid fdwvalidator:oid fdwacl:_aclitem fdwoptions:_text`},
	{2607, "pg_conversion", `oid:oid conname connamespace:oid conowner:oid conforencoding:int4 contoencoding:int4 conproc:regproc
		condefault:bool`},
	{2611, "pg_inherits", `inhrelid:oid inhparent:oid inhseqno:int4 inhdetachpending:bool`},
	{2613, "pg_largeobject", `loid:oid pageno:int4 data:bytea`},
	{2995, "pg_largeobject_metadata", `oid:oid lomowner:oid lomacl:_aclitem`},
	{3118, "pg_foreign_table", `ftrelid:oid ftserver:oid ftoptions:_text`},
	{3256, "pg_policy", `oid:oid polname polrelid:oid polcmd:char polpermissive:bool polroles:_oid polqual:text polwithcheck:text`},
	{3350, "pg_partitioned_table", `partrelid:oid partstrat:char partnatts:int2 partdefid:oid partattrs:int2vector partclass:oidvector
		partcollation:oidvector partexprs:text`},
	{3381, "pg_statistic_ext", `oid:oid stxrelid:oid stxname stxnamespace:oid stxowner:oid stxkeys:int2vector stxstattarget:int2
		stxkind:_char stxexprs:text`},
	{3466, "pg_event_trigger", `oid:oid evtname evtevent evtowner:oid evtfoid:oid evtenabled:char evttags:_text`},
	{3541, "pg_range", `rngtypid:oid rngsubtype:oid rngmultitypid:oid rngcollation:oid rngsubopc:oid rngcanonical:regproc
		rngsubdiff:regproc`},
	{3576, "pg_transform", `oid:oid trftype:oid trflang:oid trffromsql:regproc trftosql:regproc`},
	{3592, "pg_shseclabel", `objoid:oid classoid:oid provider:text label:text`},
	{3596, "pg_seclabel", `objoid:oid classoid:oid objsubid:int4 provider:text label:text`},
	{3600, "pg_ts_dict", `oid:oid dictname dictnamespace:oid dictowner:oid dicttemplate:oid dictinitoption:text`},
	{3601, "pg_ts_parser", `oid:oid prsname prsnamespace:oid prsstart:regproc prstoken:regproc prsend:regproc prsheadline:regproc
		prslextype:regproc`},
	{3602, "pg_ts_config", `oid:oid cfgname cfgnamespace:oid cfgowner:oid cfgparser:oid`},
	{3603, "pg_ts_config_map", `mapcfg:oid maptokentype:int4 mapseqno:int4 mapdict:oid`},
	{3764, "pg_ts_template", `oid:oid tmplname tmplnamespace:oid tmplinit:regproc tmpllexize:regproc`},
	{6100, "pg_subscription", `oid:oid subdbid:oid subskiplsn:text subname subowner:oid subenabled:bool subbinary:bool substream:char
		subtwophasestate:char subdisableonerr:bool subpasswordrequired:bool subrunasowner:bool subfailover:bool subconninfo:text subslotname
		subsynccommit:text subpublications:_text suborigin:text`},
	{6102, "pg_subscription_rel", `srsubid:oid srrelid:oid srsubstate:char srsublsn:text`},
	{6104, "pg_publication", `oid:oid pubname pubowner:oid puballtables:bool pubinsert:bool pubupdate:bool pubdelete:bool
		pubtruncate:bool pubviaroot:bool pubgencols:char`},
	{6106, "pg_publication_rel", `oid:oid prpubid:oid prrelid:oid prqual:text prattrs:int2vector`},
	{6237, "pg_publication_namespace", `oid:oid pnpubid:oid pnnspid:oid`},
	{6243, "pg_parameter_acl", `oid:oid parname:text paracl:_aclitem`},
	{12018, "pg_policies", `schemaname tablename policyname permissive:text roles:_name cmd:text qual:text with_check:text`},
	{12023, "pg_rules", `schemaname tablename rulename definition:text`},
	{12068, "pg_publication_tables", `pubname schemaname tablename attnames:_name rowfilter:text`},
	{12090, "pg_prepared_xacts", `transaction:xid gid:text prepared:timestamptz owner database`},
	{12099, "pg_seclabels", `objoid:oid classoid:oid objsubid:int4 objtype:text objnamespace:oid objname:text provider:text
		label:text`},
	{12261, "pg_replication_slots", `slot_name plugin slot_type:text datoid:oid database temporary:bool active:bool active_pid:int4
		xmin:xid catalog_xmin:xid restart_lsn:text confirmed_flush_lsn:text wal_status:text safe_wal_size:int8 two_phase:bool
		two_phase_at:text inactive_since:timestamptz conflicting:bool invalidation_reason:text failover:bool synced:bool`},
}

func defineAbsent() {
	for _, a := range absent {
		define(view[unit]{oid: a.oid, name: a.name, own: func(*Source) []unit { return nil }, columns: layout[unit](a.columns)})
	}
	// Nothing has a partition key, extended statistics or a shared comment.
	nothing := func(call) (string, error) { return "", nil }
	for _, name := range []string{"pg_get_partkeydef", "pg_get_statisticsobjdef", "pg_get_statisticsobjdef_columns"} {
		provideText(name, 1, nothing, sqltype.Oid)
	}
	provideTest("pg_statistics_obj_is_visible", sqltype.Oid, func(*Source, catalog.OID) (yes, known bool) { return false, false })
	provideSet("pg_partition_ancestors", sqltype.Regclass, func(*vector.Vector) {}, sqltype.Regclass)
}
