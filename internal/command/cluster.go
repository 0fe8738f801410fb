package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func (x *execution) cluster(ctx context.Context, s *ir.Cluster) error {
	if s.Table.Name == "" {
		return x.clusterAll(ctx, s)
	}
	rel, err := x.guarded(ctx, s.Table, lock.AccessExclusive, catalog.Needing(catalog.MayMaintain))
	if err != nil {
		return err
	}
	if !rel.Indexable() {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, rel.Name)
	}
	name := s.Index
	if last := clusteredBy(rel); name == "" && last != nil {
		name = last.Name
	} else if name == "" {
		return pgerr.New(pgerr.UndefinedObject, `there is no previously clustered index for table "%s"`, rel.Name)
	}
	index, err := x.clusterIndex(ctx, rel, name)
	if err != nil {
		return err
	}
	if err := x.markClustered(ctx, rel, index.OID); err != nil {
		return err
	}
	return x.rewrite(ctx, x.relation(rel.OID), index, s.Verbose)
}

// clusterAll gives each table that has been clustered a transaction.
func (x *execution) clusterAll(ctx context.Context, s *ir.Cluster) error {
	if err := x.Session.RequireOwnTransaction(s.Command()); err != nil {
		return err
	}
	for _, found := range x.ownTables() {
		if clusteredBy(found) == nil || !x.mayMaintain(found, "cluster") {
			continue
		}
		if err := x.startAfresh(ctx); err != nil {
			return err
		}
		rel, err := x.schema().RelationByID(ctx, found.OID, lock.AccessExclusive)
		if rel != nil && clusteredBy(rel) != nil {
			err = x.rewrite(ctx, rel, clusteredBy(rel), s.Verbose)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func clusteredBy(rel *catalog.Relation) *catalog.Relation {
	if i := slices.IndexFunc(rel.Indexes, func(ix *catalog.Relation) bool { return ix.Index.Clustered }); i >= 0 {
		return rel.Indexes[i]
	}
	return nil
}

// rewrite moves the latest state of an exclusively locked table to a new generation,
// in the order of an index unless that is nil.
func (x *execution) rewrite(ctx context.Context, rel, index *catalog.Relation, verbose bool) error {
	command, starting := "VACUUM", `vacuuming "%s"`
	if index != nil {
		command, starting = "CLUSTER", `clustering "%s" using sequential scan and sort`
	}
	if err := x.checkUnused(rel, command); err != nil || !x.Txn.IsPopulated(rel) {
		return err
	}
	x.inform(verbose, starting, x.dottedName(rel))
	q, err := bind.Contents(ctx, bind.Env{Catalog: x.catalog(), Style: x.Settings.Style}, rel, index)
	if err != nil {
		return err
	}
	latest := x.Txn.Latest()
	defer latest.Release()
	env := x.env(ctx)
	// The rows stay as they are, so a serializable transaction has read nothing.
	env.Snapshot, env.Reads = latest, nil
	err = x.maintainAs(ctx, rel, func(s *engine.Statement) error {
		p, err := plan.Query(q, x.estimator(ctx))
		if err != nil {
			return err
		}
		return s.Rewrite(ctx, rel, func(w tableam.Writer) error { return exec.Write(ctx, env, p, w) })
	})
	if err == nil && verbose {
		x.inform(true, `"%s": kept %d row versions`, x.dottedName(rel), x.Txn.EstimateRows(ctx, rel))
	}
	return err
}
