package bind

import (
	"context"
	"strings"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Names returns the means to read and write the names of objects as values.
func Names(ctx context.Context, env Env) builtin.Names {
	return builtin.Names{
		Ctx: ctx, Catalog: env.Catalog,
		TypeNamed: func(ctx context.Context, text string) (sqltype.Type, error) { return typeNamed(ctx, env, text) },
	}
}

// typeNamed reads a type as SQL spells it, in a statement that has room for nothing else.
// That is never run.
func typeNamed(ctx context.Context, env Env, text string) (sqltype.Type, error) {
	const maxText = 10_000
	if len(text) > maxText {
		return sqltype.Type{}, pgerr.New(pgerr.ProgramLimitExceeded, "type name is too long").WithDetail("It may have %d bytes.", maxText)
	}
	invalid := pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, text)
	if strings.TrimSpace(text) == "" {
		return sqltype.Type{}, invalid
	}
	parsed, err := parse.Parse("DROP TYPE IF EXISTS " + text + "\nCASCADE")
	if err != nil {
		failure := *pgerr.From(err)
		failure.Position = 0
		return sqltype.Type{}, failure.WithWhere("%s", invalid.Message)
	}
	if len(parsed) != 1 || len(parsed[0].Node.GetDropStmt().GetObjects()) != 1 {
		return sqltype.Type{}, invalid
	}
	name := parsed[0].Node.GetDropStmt().Objects[0].GetTypeName()
	if name.Setof {
		return sqltype.Type{}, invalid
	}
	b := newBinder(ctx, env, parsed[0])
	defer b.release()
	b.foreign = true
	return b.typeName(name)
}
