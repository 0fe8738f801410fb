package clients

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
)

type Customer struct {
	gorm.Model
	Email    string `gorm:"size:80;not null;unique;comment:Where we write"`
	Name     string `gorm:"index:idx_name,sort:desc,where:name <> '';default:nobody"`
	Age      uint8  `gorm:"check:adult,age >= 18;default:18"`
	Active   bool   `gorm:"default:true"`
	Photo    []byte
	Settings map[string]int `gorm:"type:jsonb;serializer:json"`
	Orders   []Order        `gorm:"constraint:OnDelete:CASCADE"`
	Groups   []Group        `gorm:"many2many:memberships"`
}

type Order struct {
	ID         int64
	CustomerID uint    `gorm:"uniqueIndex:idx_number"`
	Number     int32   `gorm:"uniqueIndex:idx_number"`
	Total      float64 `gorm:"type:decimal(10,2)"`
	Placed     time.Time
}

type Group struct {
	ID   int16
	Name string `gorm:"type:varchar(10)"`
}

// laterGroup is Group in the application's next version.
type laterGroup struct {
	ID    int16
	Name  string `gorm:"size:30;not null"`
	Level int    `gorm:"default:1;index"`
}

func (laterGroup) TableName() string { return "groups" }

// changes keeps the statements that are not queries.
type changes struct {
	logger.Interface
	statements []string
}

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if sql, _ := statement(); !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(sql)), "SELECT") {
		c.statements = append(c.statements, sql)
	}
}

func TestGORM(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		tr := &transcript{t: t}
		db, err := gorm.Open(postgres.New(postgres.Config{Conn: d.open(t, "pgx")}), &gorm.Config{
			Logger: logger.Discard, TranslateError: true, NowFunc: func() time.Time { return time.Unix(1e9, 0) },
		})
		check(t, err)
		db = db.WithContext(bounded(t))
		migrate := func(models ...any) {
			first, second := &changes{Interface: logger.Discard}, &changes{Interface: logger.Discard}
			check(t, db.Session(&gorm.Session{Logger: first}).AutoMigrate(models...))
			check(t, db.Session(&gorm.Session{Logger: second}).AutoMigrate(models...))
			if len(first.statements) == 0 || len(second.statements) > 0 {
				t.Errorf("AutoMigrate ran %q, and then %q", first.statements, second.statements)
			}
			tr.WriteString(d.exec(t, describeSchema))
		}
		migrate(&Customer{}, &Order{}, &Group{})
		gormRecords(tr, db)
		migrate(&laterGroup{})
		gormInspection(tr, db.Migrator())
		return tr.String() + d.exec(t, "SET timezone = 'UTC'; SELECT * FROM customers ORDER BY id; SELECT * FROM groups ORDER BY id")
	})
}

func gormRecords(tr *transcript, db *gorm.DB) {
	t := tr.t
	customers := []Customer{
		{Email: "a@example.com", Settings: map[string]int{"volume": 3}, Groups: []Group{{Name: "staff"}, {Name: "club"}},
			Orders: []Order{{Number: 1, Total: 9.995}, {Number: 2, Total: 20, Placed: time.Unix(1e9, 123456789)}}},
		{Email: "b@example.com", Name: "Bé", Age: 40, Photo: []byte{0, 1}, Orders: []Order{{Number: 1, Total: 5}}},
	}
	check(t, db.Create(&customers).Error)
	check(t, db.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "email"}}, DoUpdates: clause.AssignmentColumns([]string{"age"})}).
		Create(&Customer{Email: "a@example.com", Age: 30}).Error)
	check(t, db.Transaction(func(tx *gorm.DB) error {
		for want, record := range map[error]any{
			gorm.ErrDuplicatedKey:           &Group{ID: 1},
			gorm.ErrForeignKeyViolated:      &Order{CustomerID: 99},
			gorm.ErrCheckConstraintViolated: &Customer{Age: 3},
		} {
			if err := tx.Transaction(func(tx *gorm.DB) error { return tx.Create(record).Error }); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		return tx.Model(&Order{}).Where("total < ?", 15).Update("total", gorm.Expr("total * ?", 2)).Error
	}))
	check(t, db.Delete(&customers[1]).Error)

	byID := func(db *gorm.DB) *gorm.DB { return db.Order("id") }
	var found []Customer
	check(t, db.Unscoped().Preload("Orders", byID).Preload("Groups", byID).Clauses(clause.Locking{Strength: "SHARE"}).Order("id").Limit(5).Find(&found).Error)
	tr.note(found)
	var spent []map[string]any
	check(t, db.Model(&Customer{}).Select("email, sum(total) AS spent").Joins("JOIN orders ON customer_id = customers.id").Group("email").Find(&spent).Error)
	tr.note(spent, db.Model(&customers[0]).Association("Groups").Count())
}

func gormInspection(tr *transcript, m gorm.Migrator) {
	t := tr.t
	columns, err := m.ColumnTypes(&Customer{})
	check(t, err)
	// GORM's queries have no ORDER BY.
	slices.SortFunc(columns, func(a, b gorm.ColumnType) int { return strings.Compare(a.Name(), b.Name()) })
	for _, c := range columns {
		full, _ := c.ColumnType()
		key, _ := c.PrimaryKey()
		unique, _ := c.Unique()
		value, _ := c.DefaultValue()
		comment, _ := c.Comment()
		tr.note(c.Name(), full, key, unique, value, comment)
	}
	indexes, err := m.GetIndexes(&Order{})
	check(t, err)
	for _, index := range indexes {
		tr.note(index.Name(), slices.Sorted(slices.Values(index.Columns())))
	}
	check(t, m.DropTable(&Order{}))
	tables, err := m.GetTables()
	check(t, err)
	tr.note(slices.Sorted(slices.Values(tables)), m.HasConstraint(&Customer{}, "adult"), m.HasIndex(&Customer{}, "idx_name"))
}
