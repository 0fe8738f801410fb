-- session
set datestyle = 'German';
--> SET
set intervalstyle = 'iso_8601';
--> SET
set timezone = 'Asia/Kolkata';
--> SET
select json_build_array(date '2020-01-02', timestamp '2020-01-02 03:04', timestamptz '2020-01-02 03:04+00', timestamptz '1800-01-01 00:00+00', interval '1 day', timetz '10:00+02');
--> [json_build_array json]
--> ["2020-01-02", "2020-01-02T03:04:00", "2020-01-02T08:34:00+05:30", "1800-01-01T05:53:28+05:53:28", "P1D", "10:00:00+02"]
