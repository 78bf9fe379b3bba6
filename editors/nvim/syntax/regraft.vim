if exists("b:current_syntax") | finish | endif

syntax match regraftKeyword "\v<(const|each|for|if|in|is|let|sole|where|with|unchanged|sharing|by|since|priority)>(\s*:)@!"
syntax match regraftDeclaration "\v^\s*\zs((required\s+)?(exact|rounding|lossy)\s+(rule|placement)|partition|must|may|cost|accepts|(extern\s+)?fn|fact|target|lacks|differs|slow|fragile|use|pattern|set|pipeline|dialect|op|extend|trait|test)>\ze\s+[[:alpha:]_("]"
syntax match regraftOperator "\v<\u\w*>|\$\w+"
syntax match regraftType "\v<([iu](2|4|8|16|32|64)|b?f16|f32|f64|f[48]e\dm\d\w*|c64|c128|bool|string)>"
syntax match regraftNumber "\v<\d+(\.\d+)?([eE][-+]?\d+)?>"
syntax match regraftArrow "=>"
syntax keyword regraftConstant true false none inf nan pi
syntax region regraftString start=+"+ skip=+\\.+ end=+"+ oneline
syntax match regraftComment "//.*" contains=@Spell
syntax match regraftDoc "///.*" contains=@Spell

highlight default link regraftKeyword Keyword
highlight default link regraftDeclaration Statement
highlight default link regraftOperator Function
highlight default link regraftType Type
highlight default link regraftNumber Number
highlight default link regraftArrow Operator
highlight default link regraftConstant Constant
highlight default link regraftString String
highlight default link regraftComment Comment
highlight default link regraftDoc SpecialComment

let b:current_syntax = "regraft"
