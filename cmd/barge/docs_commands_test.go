//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"mvdan.cc/sh/v3/interp"
)

// elsewhere has the programs of the docs that are not run here, with the reason.
var elsewhere = map[string]string{
	"dbt":         "TestDbt in the module clients runs it",
	"clients/run": "it is a step of .ci/run",
	"micromamba":  "it downloads programs",
	"git":         "it needs a checkout",
}

// execute runs one command of an example.
func (r *reader) execute(ctx context.Context, args []string) error {
	sh := interp.HandlerCtx(ctx)
	switch name := args[0]; name {
	case "barge":
		return r.barge(ctx, sh, args[1:])
	case "psql", "createdb", "dropdb", "pg_dump", "pg_dumpall", "pg_restore", "vacuumdb":
		peers := os.Getenv("BARGE_PEERS")
		if peers == "" {
			r.skip(name + ": BARGE_PEERS is not set")
			return nil
		}
		args, err := r.route(sh, args[1:])
		if err != nil {
			return err
		}
		return runProgram(ctx, sh, filepath.Join(peers, name), args)
	case "cat", "gzip", "head":
		return runProgram(ctx, sh, name, args[1:])
	case "go":
		r.skip("go: only checked against the source")
		return checkGoCommand(args[1:])
	default:
		if elsewhere[name] == "" {
			return fmt.Errorf("there is no rule for the program %s", name)
		}
		r.skip(name + ": " + elsewhere[name])
		return nil
	}
}

func runProgram(ctx context.Context, sh interp.HandlerContext, path string, args []string) error {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = sh.Dir, sh.Stdin, sh.Stdout, sh.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return interp.ExitStatus(exit.ExitCode())
	}
	return err
}

// flagValue returns the word after the first of the flags, or nothing.
func flagValue(args []string, flags ...string) string {
	i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
	if i < 0 || i+1 == len(args) {
		return ""
	}
	return args[i+1]
}

func (r *reader) barge(ctx context.Context, sh interp.HandlerContext, args []string) (err error) {
	if sh.Dir != r.dir {
		return errors.New("barge runs in this process, and cannot follow cd")
	}
	command, dir := flagValue(append([]string{"barge"}, args...), "barge"), flagValue(args, "-D", "--data")
	port := cmp.Or(flagValue(args, "-p", "--port"), usualPort)
	// The reader stops a server that has the directory or the port which a command needs.
	r.mu.Lock()
	err = r.stopServers(func(name string, s *exampleServer) bool {
		return s.dir == dir && command != "backup" || name == port && command == "serve"
	})
	if err == nil && command == "serve" {
		defer r.mu.Unlock()
		return r.startServer(port, dir, args, sh.Stdout)
	}
	r.mu.Unlock()
	if err == nil && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--url") }) {
		args, err = r.route(sh, args)
	}
	if err != nil {
		return err
	}
	if status := run(ctx, args, sh.Stdin, sh.Stdout, sh.Stderr); status != 0 {
		return interp.ExitStatus(status)
	}
	return nil
}

var usualPort = strconv.Itoa(defaultPort)

// exampleServer is a barge serve that goes on after its command, as if in another terminal.
type exampleServer struct {
	dir, port string
	stop      func() error
}

// startServer uses a free port on loopback and the reader's own sockets, whatever the page says.
func (r *reader) startServer(name, dir string, args []string, stdout io.Writer) error {
	if slices.ContainsFunc(args, regexp.MustCompile(`^--(listen|socket-dir)`).MatchString) {
		return errors.New("an example that says where to listen cannot be run")
	}
	args = append(slices.Clone(args), "--port", "0", "--listen", "localhost", "--socket-dir", strings.Join(defaultSocketDirs, ","))
	ctx, interrupt := context.WithCancel(context.Background())
	banners, failure := make(chanWriter, 1), make(chan error, 1)
	go func() {
		defer close(banners)
		defer close(failure)
		var log strings.Builder
		if run(ctx, args, nil, banners, &log) != 0 {
			failure <- errors.New(log.String())
		}
	}()
	s := &exampleServer{dir: dir, stop: func() error { interrupt(); return <-failure }}
	banner := <-banners
	if _, err := fmt.Sscanf(banner, "Barge is listening on 127.0.0.1:%s", &s.port); err != nil {
		return errors.Join(s.stop(), err)
	}
	r.servers[name] = s
	_, err := io.WriteString(stdout, banner)
	return err
}

func (r *reader) stopServers(which func(name string, s *exampleServer) bool) (err error) {
	for name, s := range r.servers {
		if which(name, s) {
			err = errors.Join(err, s.stop())
			delete(r.servers, name)
		}
	}
	return err
}

// standIns are the PostgreSQL servers of docs/migrating.md, with what they hold. A Barge
// plays each, because those examples create roles and replace passwords. The module
// clients moves databases to and from a real one.
var standIns = map[string]string{
	"oldpg": `CREATE USER shopkeeper; CREATE DATABASE shop OWNER shopkeeper;
		\c shop shopkeeper
		CREATE TABLE orders (id int PRIMARY KEY, customer int);
		INSERT INTO orders VALUES (1, 7), (2, 7);
		CREATE MATERIALIZED VIEW counts WITH (incremental = true) AS SELECT customer, count(*) FROM orders GROUP BY customer;`,
	"newpg": "",
}

func (r *reader) startStandIn(host string) error {
	var out strings.Builder
	if run(r.t.Context(), []string{"sql", "-D", host}, strings.NewReader(standIns[host]), &out, &out) != 0 {
		return errors.New(out.String())
	}
	return r.startServer(host, host, []string{"serve", "-D", host}, io.Discard)
}

// clientVariables are those that an example may set.
var clientVariables = []string{"PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PGPASSWORD"}

func forgetClientVariables() {
	for _, name := range clientVariables {
		os.Unsetenv(name)
	}
}

var (
	connectionString = regexp.MustCompile(`://|\b(host|port|dbname)=`)
	unroutable       = regexp.MustCompile(`^(-[hp].|--host|--port|--\w+=.*(://|=))|\b(hostaddr|service)=`)
)

// route points a client's arguments and environment at the server that the page means,
// and refuses to let it reach any that the page has not started.
func (r *reader) route(sh interp.HandlerContext, args []string) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defaults := map[string]string{"PGHOST": r.tmp}
	if s := r.servers[usualPort]; s != nil {
		defaults["PGPORT"] = s.port
	}
	for _, name := range clientVariables {
		os.Setenv(name, cmp.Or(sh.Env.Get(name).String(), defaults[name]))
	}
	args = slices.Clone(args)
	var target string
	for i, arg := range args {
		switch {
		case unroutable.MatchString(arg):
			return nil, fmt.Errorf("cannot tell where %s leads", arg)
		case connectionString.MatchString(arg):
			target = arg
		case i > 0 && (args[i-1] == "-h" || args[i-1] == "-p"):
			if _, ok := standIns[arg]; ok && r.servers[arg] == nil {
				if err := r.startStandIn(arg); err != nil {
					return nil, err
				}
			}
			if s := r.servers[arg]; s != nil {
				args[i-1], args[i] = "-p", s.port
			}
		}
	}
	config, err := pgconn.ParseConfig(target)
	if err != nil {
		return nil, err
	}
	hosts, ports := []string{config.Host, flagValue(args, "-h")}, []string{strconv.Itoa(int(config.Port)), flagValue(args, "-p")}
	for _, other := range config.Fallbacks {
		hosts, ports = append(hosts, other.Host), append(ports, strconv.Itoa(int(other.Port)))
	}
	ownHosts, ownPorts := []string{"", r.tmp, "localhost", "127.0.0.1"}, []string{""}
	for _, s := range r.servers {
		ownPorts = append(ownPorts, s.port)
	}
	if !within(hosts, ownHosts) || !within(ports, ownPorts) {
		return nil, fmt.Errorf("the page has started no server for %q", args)
	}
	return args, nil
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

var (
	testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz|Example)\w*)`)
	goFlags      = strings.Fields("v run short timeout count race tags fuzz fuzztime fuzzminimizetime")
)

// checkGoCommand requires the packages, tests and flags of a go command to exist. What
// the command does is left to those packages' tests.
func checkGoCommand(args []string) error {
	var source string
	for _, arg := range args {
		if !strings.HasPrefix(arg, "./") || arg == "./..." {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(repository, arg, "*.go"))
		if !slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			return fmt.Errorf("%s has no tests", arg)
		}
		for _, name := range files {
			text, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			source += string(text)
		}
	}
	for _, arg := range args {
		name, isFlag := strings.CutPrefix(arg, "-")
		if isFlag && !slices.Contains(goFlags, name) && !regexp.MustCompile(`flags?\.\w+\((&[\w.]+, )?"`+regexp.QuoteMeta(name)+`"`).MatchString(source) {
			return fmt.Errorf("there is no flag %s", arg)
		}
	}
	tests := testFunction.FindAllStringSubmatch(source, -1)
	top, _, _ := strings.Cut(flagValue(args, "-run"), "/")
	for pattern := range strings.SplitSeq(top, "|") {
		matches := func(test []string) bool { ok, _ := regexp.MatchString(pattern, test[1]); return ok }
		if pattern != "" && !slices.ContainsFunc(tests, matches) {
			return fmt.Errorf("no test matches %s", pattern)
		}
	}
	return nil
}
