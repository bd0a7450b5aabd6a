/**
 * DMDL in Ohm's notation. No word is reserved, so `joined = { … };` defines a record called `joined`.
 * Ohm remembers each application of a rule, so runs of characters are matched by ranges, which cost far less.
 */
export const GRAMMAR = String.raw`
Dmdl {
  Script = Definition*
  Definition = Meta Body ";"
  Meta = string? Attribute*

  Body = word<"joined"> name "=" NonemptyListOf<JoinTerm, "+">         -- joined
       | word<"summarized"> name "=" NonemptyListOf<SummaryTerm, "+">  -- summarized
       | word<"projective"> name "=" NonemptyListOf<RecordTerm, "+">   -- projective
       | name "=" NonemptyListOf<RecordTerm, "+">                      -- record

  RecordTerm = "{" Member+ "}"  -- block
             | name             -- model
  Member = Meta name ":" Type ("=" Reference)? ";"  -- typed
         | Meta name "=" Reference ";"              -- untyped
  Type = "{" ":"? typeName "}"  -- collection
       | typeName               -- scalar
  Reference = Map<name>   -- map
            | List<name>  -- list
            | qualified   -- alias

  JoinTerm = name ("->" "{" Move+ "}")? Keys?
  Move = Meta name "->" name ";"
  SummaryTerm = name "=>" "{" Aggregation+ "}" Keys?
  Aggregation = Meta qualified name ("->" | "=>") name ";"
  Keys = "%" NonemptyListOf<name, ",">

  Attribute = "@" qualified ("(" Items<Element> ")")?
  Element = name "=" Value
  Value = literal
        | qualified                   -- name
        | (Map<Value> | List<Value>)  -- collection

  List<item> = "{" Items<item> "}"
  Map<item> = "{" ":" "}"                                   -- empty
            | "{" NonemptyListOf<Pair<item>, ","> ","? "}"  -- pairs
  Pair<item> = literal ":" item
  Items<item> = ListOf<item, ","> ","?

  literal = string   -- string
          | number   -- number
          | boolean  -- boolean
  boolean (TRUE or FALSE) = word<"TRUE"> | word<"FALSE">
  number (a number) = digit+ "." digit*  -- decimal
                    | "."? digit+        -- other
  string = "\"" (escape | plain)* "\""
  plain = (" ".."!" | "#".."[" | "]".."\u{10FFFF}" | "\x00".."\x1f")+
  escape = "\\u" hexDigit hexDigit hexDigit hexDigit         -- unicode
         | "\\0" octal octal? octal?                         -- octal
         | "\\" ("b" | "t" | "n" | "f" | "r" | "\\" | "\"")  -- letter
  octal = "0".."7"

  name (a name in lower_snake_case) = "a".."z" ("_"? ("a".."z" | "0".."9"))* ~wordPart
  qualified = name ("." name)*
  typeName (a type) = wordPart+
  word<text> = text ~wordPart
  wordPart = "a".."z" | "A".."Z" | "0".."9" | "_"

  spaces := ("\x00".." " | comment)*
  comment = ("--" | "//") (~("\n" | "\r") any)*  -- line
          | "/*" (~"*/" any)* "*/"               -- block
}`;
