package importer

import "context"

func (l *loader) copyRejecting(ctx context.Context, sql string, c copyIn) error {
	return l.copyRows(ctx, sql+", REJECT_TABLE '"+l.rejectTable+"')", c)
}
