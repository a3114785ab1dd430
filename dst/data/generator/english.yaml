# The generator's English. docs/generator.md explains the layout.
#
# A rule is a block of templates, one a line. (a|b|) chooses, <rule> expands another rule, {blank} is filled in, and
# a line of three dots adds the lines of the same rule in the wider scopes: value, role, kind, domain, common.
# Every line must mean what its rule means, since the label is made from the rule.

language: en
flags: {"yes": "yes|true", "no": "no|false"}
numbers:
  {0: zero, 1: one, 2: two, 3: three, 4: four, 5: five, 6: six, 7: seven, 8: eight, 9: nine, 10: ten, 11: eleven,
   12: twelve, 13: thirteen, 14: fourteen, 15: fifteen, 16: sixteen, 17: seventeen, 18: eighteen, 19: nineteen,
   20: twenty, 25: twenty-five, 30: thirty, 35: thirty-five, 40: forty, 45: forty-five, 50: fifty, 55: fifty-five}
fixes:
  '(?i)a/an (?=[aio8]|e(?!u)|u(?![kns]))(?!one)': "an "
  'a/an': a
  '(?i)\b(the) the\b': '\1'
  '\b([Ww]e) am\b': '\1 are'
  '(?<=m)\.\.': .
  ',([,.?!])': '\1'

common:
  # Building blocks.
  thing: "{domain}"
  it: <thing>
  need: a/an <thing>
  noun: "{slot}"
  value: "{value}"
  heads: people
  between: (|||||,|,|and)
  please: (|||||, please|, please| please|, thanks|, if possible|, if you can|, ideally|, thank you|, <tag>|, <tag>)
  tag: |
    (fingers crossed|believe it or not|with a bit of fortune|to be honest|if that's okay|as usual|as planned|obviously)
    (for a change|no question|most likely|so I'm told|same as ever|weather permitting|at a guess|without a doubt|mate)
    (if it's no trouble|when you get a second|pretty please|I should think|more or less|strangely enough|as it stands)
  want: |
    I (need|want|would like|am looking for|require|am after)
    I'm (looking for|after|trying to find|searching for|hoping to find|interested in|in need of|hunting for)
    (I'd|we'd) (like|love|prefer)
    we (need|want|are looking for|will need|could use)
    (please |)(find|get|show) (me|us)
    (looking for|need|want|help me find|help me with)
    I (have|need|want|would like) to (find|get|arrange|sort out|line up)
    (dig up|hunt out|round up|track down|locate|organise|scare up|come up with|secure|fetch|pull up|pick out|snag|seek out)
    (set me up with|hook us up with|point us towards|steer me to|sort us out with|put me down for|I'm in the market for)
    (I'm|we're) (shopping around for|on the lookout for|desperate for|keen to book|thinking of|planning on|wondering about)
  could: |
    (can|could|would|will) you (please |)(find|get|recommend|suggest|look for|look up|arrange|search for)
    (can|could) you (find|get|show) (me|us)
    (can|could|may) (I|we) (get|have)
    (is there|do you have|have you got|do you know of|any chance of|got)
    (where|how) (can|do) I (find|get)
  like: |
    (I|we) (want|need|prefer|would like|would prefer)
    (I'd|we'd) (like|prefer|love|go for|rather have)
    (let's|I'll|we'll) (go with|do|say|try|take|go for)
    I (was thinking|am thinking|was hoping for|feel like|had my eye on)
    (give me|try|go with|put down|make it)
  good: (fine|good|great|perfect|ideal|best|lovely|nice|okay|wonderful|excellent|just right|brilliant)
  works: (is <good>|would be <good>|sounds <good>|works|works for (me|us)|suits (me|us)|will do|should be <good>)
  "yes": (yes|yes|yeah|yep|sure|ok|okay|alright|all right|absolutely|definitely|of course|certainly|great|perfect)
  "no": (no|no|no|nope|nah|no thanks|no thank you|hmm, no|oh no|not really|sorry, no|I'm afraid not)
  thanks: (thanks|thank you|thanks a lot|thank you so much|great, thanks|perfect|cheers|wonderful|good|much appreciated)
  person: |
    my (wife|husband|partner|friend|sister|brother|mother|father|boss|colleague|daughter|son|neighbour|uncle|aunt)
    (a friend of mine|someone at work|an old classmate|my mum|my dad|our guide|my grandmother)
  past: (last year|last month|years ago|last time|once|back in college|a while ago|last summer|the other week|as a kid)
  digit: (1|2|3|4|5|6|7|8|9)
  count: (2|3|4|5|6|7|9|12|17|21|33|two|three|four|five|six|several|many|a few|lots of)
  code: (A|B|K|Q|X|7|9)(T|R|Z|4|M)<digit>(W|P|H|2)<digit>(L|C|8|N)
  pastime: |
    (football|tennis|chess|jazz|gardening|painting|running|cycling|photography|history|baking|poetry|swimming)
    (old films|crime novels|board games|podcasts|yoga|fishing|astronomy|video games|knitting|the piano|hiking)
  stuff: |
    (fridge|bicycle|garden|radiator|parrot|sofa|wardrobe|doorbell|lawnmower|hamster|camera|roof|cactus|violin|novel)
    (shoulder|haircut|landlord|aquarium|spreadsheet|mattress|telescope|sourdough|scarf|chimney|tortoise|diary|oven)

  # The user opens a task.
  hello: (hello|hi|hi there|hey|good morning|good evening)(.|!|, can you help me?|, how are you?|, is anyone there?)
  first_lead: |
    (|||)
    (|||)
    (hello|hi|hi there|hey|good morning|good afternoon|excuse me)(,|.|!)
    (I'm|we're) (planning a trip|new in town|visiting soon|coming for a (wedding|conference|short break))(.|, and|, so)
    (I hope you can help|quick question|I could use some help|it's my first visit|<person> is visiting).
  next_lead: |
    (|)
    <thanks>(.|!|,) (|also,|now|next,|and|one more thing:)
    (yes,|yes please,|actually, yes.|there is.|yeah,) (|also,)
    (also,|and|now|next,|oh, and|then|while you're at it,|before I go,|one more thing:|on top of that,|lastly,)
    (that's that sorted|that covers that|that's all for that|no need to book yet|I'll book later). (now|next,|but|)
  request: |
    <want> <need> {after}<please>.
    <want> <need> {after}(| too| as well).
    <could> <need> {after}(||, please)?
    <need> {after}<please>.
    (what about|how about) <need> {after}?
    <need> {after} (would be <good>|is what I need|is next on my list).
    <need> {after}, (what have you got|what's available|any ideas|is that doable|what are my choices)?
  request_described: |
    <want> a/an {before} {head} {after}<please>.
    <want> a/an {before} {head} {after}(| too| as well).
    <could> a/an {before} {head} {after}(||, please)?
    (a/an|) {before} {head} {after}<please>.

  # The user states a slot. `after` follows a noun, `named` says which slot it is, and `short` needs a question.
  after: |
    with {value} (as|for) the <noun>
    (with|with the) <noun> {value}
    where the <noun> is {value}
  named: |
    {value} (as|for) the <noun>
    <noun> {value}
  short: "{value}"
  fact: <after>
  terse: <after>
  bare: "{value}"
  sentence: |
    the <noun> (should be|is|will be|has to be|needs to be|must be) {value}.
    (for|as for) the <noun>, (<like>|) {value}.
    <like> <named><please>.
    <named> <works>.
  add_lead: (|||||<yes>,|also,|oh, and|and|well,|one more thing:|I forgot to say:|by the way,|<thanks>.|let me see.)
  add: |
    <want> (one|something|a/an <thing>) {after}<please>.
    <could> (one|something|anything) {after}?
    (preferably|ideally|just|only|maybe|) (one|something) {after}<please>.
    (it has to be|it should be|make it|make sure it's|let's try) one {after}.
  add_booking: |
    (please |)(book|reserve|make) it {after}<please>.
    (can|could) you (book|reserve|hold|arrange) (it|that) {after}?
    (I need|I'd like|I want|we need|make|put in) a (booking|reservation) {after}.
    (it's|it will be|that's|that would be|this is|I need it|) {after}<please>.
  answer: |
    <short>(.||!)
    <short><please>.
    (um,|hmm,|oh,|well,|let me think...|probably|maybe|I think|I guess|say,|let's say|preferably|just) <short>.
    <short>(, I think|, I suppose| <works>).
    <like> <short><please>.
    (how about|what about|can we do|could you do) <short>?
    <named><please>.
    <sentence>
    <sentence>
  contrast: |
    <like> <named>, (not|rather than|and not|but not|definitely not) {old}.
    (not|I don't want|we can't do) {old}(,|.|;) <like> <named>.
    {old}(,|...) (sorry|no wait|I mean|no, sorry|oops, I mean|or rather|no, make that|er, no), <named>.
    <person> (suggested|wanted|said|keeps saying) {old}, but <like> <named>.
    (I thought about|we were going to say|last time it was|normally I'd pick) {old}, but (|now|this time) <like> <named>.
    <named> (beats|wins over|is better than|suits us more than) {old}(, so go with that|).
  unsure: |
    (I'm not sure|I don't know|I haven't decided|we haven't made up our minds|I can't say) yet.
    (let me|I'll have to|I need to) (check|ask|talk it over) with <person>(| first).
    (can we come back to that|can I tell you later|what are the options|what do you have|why do you ask)?
    (hang on|hold on|one moment|give me a minute|good question), (I'll check|let me look|I'm thinking).
    (no idea|still undecided|to be confirmed|too early to tell|ask me later|that's still open to debate|who knows)(| at this point).

  # The user points to another task's value.
  refer: with the same <noun> as (the|my|our) {other}
  refer_briefly: with the same <noun>(| as before| again)
  refer_in_full: |
    with the <noun> the same as the {other} {other_noun}
    with the {other} {other_noun} as the <noun>
  refer_answer: (|||just|oh,|I'd like it|make it|ideally) {after}<please>.

  # The user leaves a slot open: dontcare.
  dontcare: |
    (I|we) (don't|do not|don't really) (care|mind) about the <noun>.
    (the|) <noun> (doesn't matter|does not matter|isn't important|is not an issue|makes no difference|is up to you).
    (any|whatever|whichever) <noun> (is fine|will do|works|is okay with me|you like).
    (I have|I've got|we have|) no (preference|strong feelings|opinion) (on|about|for) the <noun>.
    (I'm|we're) (not fussy|not picky|flexible|easy|not bothered|relaxed|open) (about|on) the <noun>.
  dontcare_answer: |
    (|no,|oh,|honestly,|hmm,) (I|we) (don't|do not|don't really|really don't) (care|mind|have a preference).
    (|no,|oh,) (it|that) (doesn't matter|does not matter to me|makes no difference|isn't important|is all the same to me).
    (any|anything|whatever|whichever|either|any of them) (is fine|will do|works|is good|you think|you have|you recommend).
    (no preference|not fussed|not bothered|doesn't matter|don't care|up to you|you choose|surprise me|your call|any).
    (I'm|we're) (easy|flexible|not picky|not fussy|open to anything|happy with whatever|happy either way|indifferent).
    <dontcare>
    <dontcare>

  # The user changes a slot's value from {old}.
  rethink: |
    (actually,|actually,|wait,|sorry,|oh,|hmm,|oops,|hold on,|hang on,|no,|in that case,|then|okay,|you know what,|)
    (on second thought,|come to think of it,|thinking about it,|change of plan:|plans have changed.|small change:)
    (I changed my mind|I've changed my mind|I made a mistake|my mistake|I got that wrong|my bad|I misspoke)(.|,)
    <person> (just called|just texted|has other ideas|disagrees)(.|, so)
    (I mixed things up|I misread my notes|I typed that wrong|I was muddled|silly me|how careless of me|I lost count)(.|,|!)
    (something came up|we took a vote|work has intervened|I've been overruled|things have shifted|bad news|damn|ah)(.|,|:)
  correct: |
    <rethink> (make it|make that|change it to|change that to|switch to|let's do|try|go with|it's) <named>(| instead).
    <rethink> <like> <named>(| instead| after all| now).
    <rethink> (can|could) (we|you) (do|try|make it|change to|switch it to|move it to) <named>(| instead)?
    <rethink> (how about|what about) <named>(| instead| then)?
    <rethink> (change|switch|update|set|move) the <noun> to {value}.
    <rethink> <sentence>
    <rethink> (I meant|it should be|I need|we want|) <named>, (not|instead of|rather than) {old}.
    <rethink> (not|forget|scrap|instead of|never mind|rather than) {old}, (make it|let's do|I want|try|) <named>.
    (I said|I know I said|I told you|earlier I asked for) {old}, but (I meant|it's really|now it's|<like>) <named>.
    (swap {old} for|replace {old} with|change {old} to) <named><please>.
    {old} (won't work|is no good|is out|was wrong|fell through)(.|,) <like> <named>.
    <rethink> (push it|shift it|bring it|alter it|revise that|adjust it|correct that|take it|turn that) to <named>(.|, will you?)
    <rethink> <named> (is the one|is what we need|is right|would be better|is the new plan|has won|makes more sense).
  correct_briefly: |
    (<no>|sorry|wait|oops|actually|no no|wrong|not quite|almost)(,|.) <short><please>.
    (<no>|sorry|that's wrong|not quite), (I said|I meant|it's|make it|make that|it should be) <short>.
    (<no>,|) <short>, not {old}.
    (<no>,|) not {old}(,|.|, but) <short>.
    <no>, <named>.
  agree: |
    (<yes>|correct|exactly|that's right|that's it|right|spot on|you got it)(.|!|, thanks.|, that's correct.)

  # The user takes a value back, by the slot's name or by the value: the slot is cleared.
  drop: |
    (forget|forget|forget about|drop|remove|scratch|skip|cancel|ignore|scrap|delete|leave out|take out|never mind)
    (disregard|abandon|axe|cut|discard|dump|eliminate|omit|do away with|let go of|set aside|get rid of|lose|ditch|erase)
  wish: (requirement|part|bit|filter|condition|preference|constraint|criterion|request|thing)
  withdraw: |
    <rethink> <drop> (the|the|that|my) <noun>(|| for now| <wish>| <wish>| I gave you)<please>.
    <rethink> <drop> the <noun>, (I was too hasty|that was premature|it isn't settled|I shouldn't have said it).
    <rethink> <drop> (what I said about|what I told you about|my request about|the bit about) (the <noun>|<named>).
    (can|could) you (drop|remove|clear|forget|cancel|undo|erase) the <noun>(| for now| I asked for)?
    (take|cross|leave|strike) the <noun> (off|out|off the list|out of the search|off my request)<please>.
    I (take back|withdraw|retract) (what I said about the <noun>|the <noun>|<named>).
    (clear|reset|unset|wipe) the <noun>(.|, I'll tell you later.|, we haven't decided after all.|, I need to check.)
    <rethink> <drop> <named>(.|, I'll get back to you on that.| for now.)
    (pretend|let's say) I (never|didn't) (mention|bring up|say anything about) the <noun>.
  reject: |
    <rethink> (not|anything but|anything except|I don't want|we no longer want) <named>(| after all).
    <rethink> <named> (is out|won't work|is no good|is off|is not an option)(| after all| any more| now).
    <rethink> <negate>
  go_back: |
    (back to|going back to|about|regarding|as for|for|one thing about|a change to) (the|my|our) <it>(,|:|.)
  cancel: |
    <rethink> (cancel|forget|drop|scrap|call off) the (whole <it>|<it> altogether|<it> completely|entire <it>).
    <rethink> (I|we) (don't need|won't need|no longer need) the <it> (at all|any more|after all).

  # The user rules a value out, or only mentions it: nothing is set.
  negate: |
    (anything|whatever you have|everything's fine) (but|except|except for|other than|apart from|besides) <named>.
    (just|definitely|please,|certainly|preferably|) not <named>(|, though|, please).
    (I|we) (don't want|do not want|can't do|would rather avoid|won't consider|am not keen on|don't like) <named>.
    (avoid|rule out|exclude|stay away from|steer clear of) <named><please>.
    (as long as|so long as|provided|make sure) (it's not|it isn't) <named>.
    <named> (is out|won't work|is no good|is not an option|is out of the question|wouldn't suit us).
    <named> (is unthinkable|isn't possible|would be a disaster|is the last thing I want|is a no|is off the table).
    (I couldn't bear|I refuse to consider|spare me|never|don't give me|don't even suggest|I'm tired of|excluding) <named>.
  negate_answer: |
    <negate>
    <negate>
    (not|anything but|anything except|just not|any but|I only know it's not|well, not) <short>.
  aside: |
    <past> (I|we|<person>) (had|chose|went with|picked|ended up with) <named>(.|, but that's another story.)
    <person> (always picks|used to swear by|once tried|was telling me about) <named>(.|, funnily enough.)

  # The system proposes a value, and the user takes it or does not.
  offer: |
    (how about|what about|would you like|shall we say|can I suggest|would you consider|do you want) <named>?
    (would|does|will) <named> (work|suit you|be okay|do|work for you)?
    I (can offer|could do|suggest|recommend|would suggest|can get you) <named>. <okay_question>
    (could you do|could you live with|are you open to|how do you feel about|care for|may I propose|any interest in) <named>?
    (<named> is an option|there's a deal on <named>|most people go for <named>|<named> is still open). <okay_question>
  offer_described: <offer>
  offer_instead: |
    (sorry,|I'm afraid|unfortunately,) that (is not available|is fully booked|can't be done|didn't work). <offer>
    (there's nothing for that|no luck there|that failed), but I (can do|have|could offer) <named>. <okay_question>
    (sorry,|I'm afraid|unfortunately,|) {old} (is not available|isn't possible|is sold out|is fully booked)(.|,) <offer>
    (there's nothing|I have nothing|we have no space) for {old}, but (there is|I have|I can do) <named>. (<okay_question>|)
  offer_two: |
    (I have|I can offer|there's|you could have|the options are) <named> (or|and) {second}. (Which|Which one) (do you prefer|would you like)?
    (would you like|do you prefer|would you rather have) <named> or {second}?
  okay_question: |
    (would that work|is that okay|does that suit you|how does that sound|interested|shall I book it|what do you think)?
    (shall I go ahead|would you like that|do you want it|will that do|should I reserve it|any good)?
    (shall I hold it|keen|up for it|want it|does that appeal|are you happy with that|yes or no|shall we)?
  accept: |
    <yes>(.|!|, please.|, thanks.|, why not.|, go ahead.|, let's do it.|, do that.)
    (<yes>,|oh,|) (that|that one|it) <works>.
    (<yes>,|) (I'll take it|we'll take that|book it|let's go with that|go for it|put me down for that|sign me up).
    (sounds <good>|works for me|deal|done|good idea|fine by me|I like it|just what I wanted|I can live with that)(.|!)
    (I suppose so|I guess that will do|can't argue with that|I don't see why not|no objection|not bad, I'll have it).
    (gladly|with pleasure|you bet|I'm convinced|go on|love it|that's a winner|we're in|I'd be glad to|please do|snap it up)(.|!)
    (<yes>,|oh,|ooh,|) (I could|we can|I would|I am|I do|it does|it would)(|, thanks|, gladly).
    (<yes>,|) <named> <works>.
  refuse: |
    <no>(.|, not that.|, not that one.|, I'd rather not.|, that won't do.|, something else.)
    (<no>,|hmm,|sorry,|) (that|that one|it) (won't work|doesn't suit me|is no good|isn't for us|doesn't appeal|isn't right).
    (<no>,|) (I|we) (don't like|don't want|am not keen on|can't do|would rather skip|am not sure about) (that|that one|<named>).
    (<no>.|) (what else (is there|do you have)|anything else|any other options|is there another|got anything different)?
    (I'll pass|not for me|I don't think so|no way|not interested|let's not|maybe another time|keep looking|skip that).
    (sounds nice|it's tempting|thanks|good try|kind of you|okay), but (no|not this time|I'll pass|it won't work|not that).
    (never|not a chance|absolutely not|out of the question|ugh|I'd prefer not to|no can do|count me out|not my thing)(.|!)
    (<no>,|sorry,|) (I can't|we couldn't|I wouldn't|I'm not|I don't|it doesn't|I have other plans|that clashes with something).
    (that's|that is|it's|) (too much|not enough|too awkward|a terrible idea|inconvenient|impossible|the wrong one)(| for us).
  counter: |
    <like> <named>(| instead).
    (how about|what about|can you do) <named>(| instead)?
  insist: |
    <refuse>
    <no>, (it has to be|it must be|I still want|keep|stick with|I really need) <named>.
    <no>, (leave it as it is|keep what I said|don't change it|I'll stick with my choice).
  pick: |
    <like> <named>.
    <short><please>.
  pick_first: (the first|the first one|the former|I'll take the first|let's go with the first option)<please>.
  pick_second: (the second|the second one|the latter|the last one|I'll take the second|let's try the latter)<please>.

  # The rest of the user's talk.
  detail: (address|phone number|postcode|reference number|price|cost|website|cancellation policy|contact number)
  inquire: |
    (can|could|may) I (get|have) the <detail>(| and the <detail>)(|, please)?
    (what's|what is|do you know|can you tell me|could you send me) the <detail>?
    (I just need|please give me|I'd like to know|don't forget) the <detail>.
    (how much is it|can I pay by card|is it popular|how are the reviews|will I get an email|do I pay now)?
  chat: |
    (how are you|how's your day going|are you a real person|what's your name|do you ever sleep|are you busy)(| today)?
    (the weather|the traffic|the news|work|this week|my commute|the match) (is|has been|was) (awful|lovely|crazy|dull|great).
    (I|we) (love|hate|used to enjoy|have just taken up|never understood|am getting into|gave up) <pastime>.
    (do you like|what do you think of|know anything about|have you tried|ever get tired of) <pastime>?
    <person> (is really into|teaches|won a prize for|can't stand|never stops talking about|took up) <pastime>.
    (I have|we've got|<person> has) <count> (cats|dogs|kids|emails to answer|meetings|plants|books to read).
    (I|<person>) (moved house|broke an arm|ran a marathon|changed jobs|got married|learned to drive) <past>.
    (tell me a joke|say something funny|tell me a fun fact|guess what happened|you've been very helpful)(.|!)
    (haha|lol|I see|interesting|fair enough|really|oh well|true|no kidding|hmm|ok|yes|no|sure|right|wow)(.|!|)
    (sorry|one second|hang on), (the phone is ringing|someone's at the door|my dog is barking|the kettle is on).
    (I'm|we're) (so|really|a bit|quite) (excited|tired|nervous|bored|busy|happy|forgetful)(| today| about all this| lately).
    (I can't|I always|I never|I mustn't) (forget|remember|find|lose) my (keys|umbrella|glasses|password|charger).
    (is it going to|do you think it will|I hope it doesn't) (rain|snow|get cold|be windy)(?|.)
    (I woke up|the baby was up|I got home|my alarm went off) at <digit>(:15|:30| o'clock|) (today|yesterday|again).
    (my|the|our|<person>'s) <stuff> (is|looks|seems|has become) (broken|ancient|filthy|noisy|beautiful|hopeless|a mystery).
    (I|<person>) (bought|sold|repaired|inherited|photographed|dreamed about|tripped over|painted) a/an <stuff> (<past>|today|).
    (did you know|I read that|they say|is it true that) (a/an <stuff>|the average <stuff>) (lasts <count> years|has <count> parts|can be recycled).
    (I should|I must|I keep meaning to|remind me to|I can't be bothered to) (clean|replace|insure|look after|measure) the <stuff>.
    (why do people love|who first wrote about|what's so special about|how do you spell|can you draw|who studies) <subject>?
    (I've been reading about|there was a programme on|I had a dream about|I know nothing about|I'm writing about) <subject>.
    (are <subject>|do you think <subject> are) (dangerous|overrated|real|clever|dying out|worth studying|going to last)?
    (which are (bigger|older|faster|stranger), <subject> or|what's the link between <subject> and) <subject>?
    (<person>|a stranger|our teacher|the postman) (collects|is afraid of|lectures on|sings about|is obsessed with) <subject>.
    (I|<person>) (burnt|spilled|grew|dropped|ran out of|am allergic to|once lived on|never learnt to cook) (the |)<snack>.
    (is <snack> (good for you|a vegetable|hard to make)|does <snack> (go off|freeze well|count as a meal|help a cold))?
    (<person>|I) (was born|grew up|studied|got lost|used to work|had a pen friend|once got stuck) (in|near) <faraway>.
    (what's the capital of|what language do they speak in|how big is|is it hot in|have you heard of) <faraway>?
    (<weekday>s|mornings|evenings|weekends|winters|birthdays) (always drag|fly by|make me sleepy|were better when I was young).
    (last <weekday>|yesterday|this morning|at <digit> last night|<past>) (I|we|<person>) <mishap>.
    (I|<person>) <mishap>(|, can you believe it| <count> times| again| and laughed for <count> minutes).
    (what's|quick, what is|remind me, what's) (<count>|<digit><digit>) (times|plus|minus|divided by) <count>?
    (I've (slept|walked|waited|practised|been awake) for|it took me|the film lasted|that song goes on for) <count> (hours|minutes|days|weeks).
    (<person>|my cat|our car|this coat|the baby) (turns|is nearly|has just turned|must be) <count> (years old|months old|this year).
    (everything|petrol|rent|coffee|postage|the dentist) (is so expensive|used to be cheap|costs a fortune|has gone up)(| these days).
    (I don't (care for|mind|like|miss)|I can't stand|I've gone off|forget|never mind|who needs|enough about) (<pastime>|<subject>|the <stuff>)(.|!)
    (no,|actually,|wait,|sorry,|oh,) (I was thinking of someone else|I lost my thread|that was a sneeze|I was talking to the dog).
    (yes,|sure,|right,|exactly,|no,|not really,|maybe,) (that's life|so they say|it runs in the family|I thought so too|you had to be there).
    (do you|can you|would you ever|have you ever wanted to) (dream|sing|get lonely|tell lies|take a holiday|feel the cold|learn to swim)?
    (the sky|the moon|the river|the street|the sunset|the wind) (is|was|looks) (so bright|very still|pink|wild|empty|freezing)(| tonight| out there).
  subject: |
    (volcanoes|penguins|black holes|the Romans|octopuses|glaciers|bees|pyramids|comets|dinosaurs|whales|rainbows|magnets)
    (lighthouses|Vikings|owls|earthquakes|robots|mushrooms|the stars|pirates|tides|crosswords|spiders|steam engines|twins)
    (the northern lights|westerns|ghosts|elections|opera singers|fossils|clocks|deserts|sharks|maps|computers|castles)
  snack: (toast|rice|cheese|honey|porridge|garlic|soup|chocolate|rhubarb|popcorn|milk|broccoli|marmalade|pasta|ginger|tea)
  faraway: (Peru|Iceland|Kenya|Mongolia|Portugal|New Zealand|Alaska|Nepal|Finland|Chile|Italy|China|India|France|the Alps)
  weekday: (Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday)
  mishap: |
    (locked the door on the cat|lost a glove|fell asleep in the bath|sneezed in a lecture|won a raffle|cracked a plate)
    (waved at the wrong person|forgot a birthday|saw a fox|shrank a jumper|beat the crossword|got caught in the rain)
  goodbye: |
    (<no>,|<thanks>,|) (that's all|that is everything|that's it|I'm all set|nothing else|we're done)(| for now| for today).
    <thanks>(.|!|, goodbye.|, bye!|, have a nice day.| for your help.)

  # The system.
  greet: (hello|hi|welcome|good day)(!|.|,) (how can I help|what can I do for you|what are you looking for)(| today)?
  ack: (okay|sure|certainly|got it|noted|of course|no problem|very good|all right|understood|great|will do)(.|!)
  before_question: (|||<ack>|<ack>|I have <count> options.|There are <count> matches.|I can help with that.|To narrow it down,)
  ask: |
    (what|which) <noun> (would you like|do you want|do you need|do you have in mind|should I put down)?
    (do you have any|any) (preference|thoughts) (for|on|about) the <noun>?
    (and|what about|could you tell me|may I have) the <noun>?
    (your|preferred|which|what) <noun>(|, if I may ask|, please)?
  go_on: |
    <ack>
    <ack> (anything else I should know|any other requirements|what else|anything to add|shall I book it|is that all)?
    (let me check|one moment|I'm looking now|I'll see what there is|I have made a note of that).
    (I found|there are|I have) <count> (options|matches|results)(.|. Can you tell me more?|. Any preferences?)
  found: |
    (I have|there are|I see|I found) <count> (options|choices|matches), (including one|one of them|for example one|most) {facts}.
    (some are|many are|there are a few|for your information, there are some|we often have them) {facts}. (What else do you need|Any other wishes|Can you tell me more)?
  not_found: |
    (sorry,|I'm sorry,|I'm afraid|unfortunately) (I have|there is|I can find|I see) (nothing|no <thing>) {facts}.(| Would you like to change something?| Try something else?)
  recap: |
    (so that's|to confirm:|just to check,|I have you down for|you want|so,|let me confirm:) a/an <thing> {facts}(.|?|, right?|. Is that correct?)
    (that was|did you say|so,|okay,|got it,) {facts}(?|, correct?|, yes?|.)
  booked: |
    (I've booked|I have reserved|you're confirmed for|all set:|done! You have) (a/an|the) <thing> {facts}.(| Your reference is <code>.)
    (the booking was successful|that's booked|it's all arranged|you're all set).(| The reference number is <code>.)
  anything_else: |
    (is there|do you need|will there be|can I help with|) anything else(| today)?
    is there anything else I can (do for you|help with)?
    (what else can I do for you|will that be all|is that everything|how else can I help)?
    (let me know if you need more|I hope that helps|glad to help).
  inform: |
    (it's|that is|sure:|here you are:) (01223 <digit><digit><digit><digit><digit>|<code>|<digit><digit> pounds|<digit> (Mill Road|High Street|Station Road)).
    (I'll send that to you|I don't have that to hand|you'll get it by email|it's all in the confirmation).
  resume: <ack> (Now,|So,|) (back to|returning to|on with|about) (the|your) <it>.
  chat_reply: |
    (that's|how|that sounds|oh, that's) (nice|interesting|lovely|a shame|funny|tiring|wonderful|unusual)(.|!)
    (I see|I understand|good to know|fair enough|no problem|take your time|ha, indeed|I can imagine|tell me more).
    (I couldn't say|I'm only an assistant|I don't know much about that|I'm doing well, thanks|I hear that a lot).
    ((do you enjoy|have you tried) <pastime>?|(many people like|I've heard good things about) <pastime>.)
    (really|is that so|and how was that|are you looking forward to your trip|how has your day been)?
    (<subject> (are fascinating|puzzle a lot of people|come up often)|opinions differ on <snack>|I hear <faraway> is beautiful).
    (would you like to hear about|shall we talk about|do you know much about|how about a fact on) (<subject>|<faraway>|<pastime>)?
    (I believe it's|some say|roughly|the record is|it can take) <count>(| years| hours| metres| a day).
    (it happens to everyone|what a story|you deserve a rest|that made me smile|I'd never have guessed|stranger things have happened).

kinds:
  text:
    say:
      named: |
        {value}
        {value}
        {value}
        ...
  integer:
    say:
      value: ({value}|{words})
  time:
    say:
      value: |
        {value}
        {value}
        {hour24}:{mm}
        {hour}:{mm}( |)<meridiem>
        {hour}(:|:|.){mm} <half>
      half: <meridiem>
    values:
      "..:00": {value: "...\n{hour}( |)<meridiem>\n({hour}|{hour_words}) <half>\n({hour}|{hour_words}) o'clock <half>"}
      "..:15": {value: "...\n(a |)quarter past ({hour}|{hour_words}) <half>"}
      "..:30": {value: "...\nhalf past ({hour}|{hour_words}) <half>"}
      "..:45": {value: "...\n(a |)quarter to ({next_hour}|{next_hour_words}) <half>"}
      "..:(05|10|20|25)": {value: "...\n{minute_words} past {hour_words} <half>"}
      "..:(35|40|50|55)": {value: "...\n{left_words} to {next_hour_words} <half>"}
      "..:[1-5][05]": {value: "...\n{hour_words} {minute_words} <half>"}
      "12:00": {value: "...\n(noon|midday)"}
      "00:00": {value: "...\nmidnight"}
      "(0.|1[01]):..": {meridiem: (am|am|AM|a.m.), half: (<meridiem>|in the morning)}
      "1[2-6]:..": {meridiem: (pm|pm|PM|p.m.), half: (<meridiem>|in the afternoon)}
      "(1[7-9]|20):..": {meridiem: (pm|pm|PM|p.m.), half: (<meridiem>|in the evening)}
      "2[1-3]:..": {meridiem: (pm|pm|PM|p.m.), half: (<meridiem>|in the evening|at night)}
  flag:
    say:
      ask: |
        (do|will) you (need|want|require) <noun>?
        (would you like|should it have|do you want it to include|shall I look for one with) <noun>?
      correct: <rethink> <sentence>
      dontcare: |
        (with or without <noun>|<noun> or not|<noun> or no <noun>), (I don't mind|either is fine|it's all the same).
        (I don't care|it doesn't matter|I don't mind) (whether|if) (it has|there is) <noun>(| or not).
        (I|we) (don't care|don't mind|am not bothered|have no preference) about <noun>.
        <noun> (doesn't matter|isn't important|makes no difference)(| either way| to me).
      withdraw: |
        <rethink> <drop> (the|the|) <noun>(||| for now| <wish>)<please>.
        (we're walking|it's sorted|things have changed|I was too hasty), so <drop> the <noun>.
        <rethink> <drop> (what I said about|my request about|the bit about) (the|) <noun>.
        (can|could) you (drop|remove|clear|forget|cancel|undo|erase) the <noun>(| requirement| request)?
        (take|cross|leave|strike) (the|) <noun> (off|out|off the list|out of the search|off my request)<please>.
        I (take back|withdraw|retract) (what I said about|my request for) <noun>.
      aside: |
        (the place we had|where <person> went|the one I used) <past> (had|had no|had terrible|charged for) <noun>.
        <person> (is always complaining about|has a funny story about|wrote an article on) <noun>.
    values:
      "yes":
        named: <noun>
        after: (with|with|that has|that offers|that includes|including|which comes with) <noun>
        sentence: |
          (I|we) (need|want|will need|must have|would like|do need|can't do without|can't manage without) <noun>.
          it (should|must|has to|needs to) (have|include|offer|come with) <noun>.
          <noun> (is a must|is essential|is important|would be <good>|is required|too, please).
          (make sure|check that) (there's|it has|they have) <noun>.
        answer: |
          <yes>(.|, please.|, I do.|, we do.|, that's important.|, that would be <good>.)
          (<yes>,|) <sentence>
      "no":
        named: no <noun>
        after: (without|with no|that doesn't have) <noun>
        sentence: |
          (I|we) (don't want|do not want|don't need|won't need) (any|) <noun>.
          it (shouldn't|should not|must not) (have|include) <noun>.
          (no|without) <noun><please>.
        answer: |
          <no>(.|, I don't.|, we don't.|, we won't.)
          (<no>,|) <sentence>

roles:
  parking:
    slot: (has |free )?parking
    kinds: [flag]
    say: {noun: (parking|parking|parking|free parking|free parking|on-site parking|car parking|parking space)}
    values:
      "yes": {sentence: "...\n(I'm|we're) (driving|bringing the car), so (I|we) need (somewhere|a place) to park."}
  internet:
    slot: (has |free )?(internet|wi ?fi)
    kinds: [flag]
    say: {noun: (internet|wifi|wifi|free wifi|free internet|wi-fi|internet access|wireless)}

  name:
    slot: (\w+ )?name|title
    usual: .{3,}
    required: true
    refers_to: []
    say:
      value: ({value}|{title}|{title})
      noun: (name|<thing> name|choice of <thing>)
      after: (called|named|by the name of) {value}
      named: "{value}"
      sentence: |
        (it's called|the name is|it goes by|the one I want is|the <thing> is called|I mean) {value}.
        <like> {value}<please>.
        (can you|could you) (book|look up|find|try|tell me about) {value}?
        <person> recommended {value}, so (let's go with that|I'd like that one|book that).
      ask: |
        (which|what) <thing> (did you have in mind|would you like|is it|do you mean)?
        (do you have|do you know|what is|can you give me) the name(| of the <thing>)?
      offer: |
        ...
        {value} (is available|is very popular|has good reviews|fits the bill|is a good match). <okay_question>
      offer_described: |
        <offer>
        {value} is (a/an <thing>|one|a good one|a popular choice) {facts}. <okay_question>
        (I recommend|I found|there's|I have|you might like|try|my pick is) {value}, (a/an <thing>|one) {facts}. <okay_question>
        (how about|what about) {value}? It's (a/an <thing>|one) {facts}.
      refuse: |
        ...
        (<no>,|) (I've been there|we tried it <past>|I've heard bad things|<person> hated it)(| and didn't like it)(.|. What else is there?)
      aside: |
        <person> (used to work at|got married at|lives near|once wrote about|went to) {value}(.|, small world.)
        (I walked past|we went to|I read about) {value} <past>(.|, but that's beside the point.)

  area:
    slot: area|part of town|location|region
    usual: north|south|east|west|cent(re|er)
    say:
      noun: (area|area|location|part of town|side of town|neighbourhood)
      place: the {value}(|||| of town| of the city| part of town| side| side of town| area| end)
      after: (in|in|in|located in|somewhere in|over in|around) <place>
      named: <place>
      short: ({value}|<place>|in <place>)
      sentence: |
        ...
        (it should be|it has to be|I'd like to be|we want to be|I need it|keep it|preferably|somewhere) in <place>.
      ask: |
        ...
        (where|whereabouts) (in town|in the city|) (would you like to be|should it be|are you looking)?
      dontcare: |
        ...
        (anywhere|anywhere in town|wherever) (is fine|will do|works).
        I don't (care|mind) where it is.
      negate: |
        ...
        (anywhere|somewhere) (but|except|other than|outside|away from|that isn't) <place>.
        (not|nothing|I don't want to be) in <place>.
      refer: |
        in the same (area|part of town|neighbourhood) as (the|my|our) {other}
        (near|close to|in the area of) (the|my|our) {other}
      refer_briefly: in (the same|that same) (area|part of town)
      aside: |
        (<person>|I) (grew up|used to live|went to school|got lost|had a flat) in <place>(.| <past>.)
        (I hear|they say|apparently) <place> (has changed a lot|was flooded <past>|has roadworks).
    values:
      cent(re|er):
        value: (centre|center)
        place: the ({value}|{value}|city {value}|town {value}|{value} of town|middle of town|heart of the city)
        before: (central|centrally located|downtown)
        after: "...\ndowntown"
      north|south|east|west:
        place: "...\nthe {value}(| side| of town)\nthe {value}(| side| of town)\nthe {value}ern (part|side|end) of (town|the city)"
  city:
    slot: area|location|city|town|region|neighbou?rhood|district
    say:
      value: ({value}|{title})
      after: (in|in|around|located in) {value}
      sentence: "...\n(it should be|I'll be|we are|look) in {value}."
      aside: <person> (grew up|used to live|went to school) in {value}.

  price:
    slot: price ?(range|level)?|budget|cost
    usual: cheap|moderate|(very |in)?expensive|pricey
    say:
      noun: (price|price range|price range|budget|cost|price level)
      before: "{value}"
      after: (in the {value} price range|in the {value} range|that is {value}|that's {value}|on the {value} side)
      named: ({value}|{value}|something {value}|the {value} range|a/an {value} one)
      short: ({value}|something {value})
      sentence: |
        ...
        (it should be|it has to be|keep it|make it|I want it to be|preferably|something) {value}.
      ask: "...\nhow much (would you like|do you want) to (spend|pay)?"
      dontcare: "...\n(money is not an issue|I don't care what it costs|I don't mind how much it is)."
      negate: "...\n(nothing|not anything|I don't want anything|it shouldn't be) {value}."
      refer: in the same price range as (the|my|our) {other}
      refer_briefly: in (the|that) same price range
      aside: |
        (my phone|the flight over|<person>'s car|my coat|our sofa|petrol) was (quite|very|surprisingly|) {value}(.| <past>.)
    values:
      cheap:
        value: ({value}|{value}|{value}|inexpensive|budget|low-cost|affordable|economical|cheaply priced)
        after: "...\nthat (doesn't cost much|won't break the bank)"
        sentence: "...\n(I'm|we're) (on a tight budget|short of money|trying to save money)."
      moderate:
        value: ({value}|{value}|moderately priced|moderately priced|mid-range|mid-priced|medium priced|reasonably priced)
        sentence: "...\n(neither cheap nor expensive|somewhere in the middle on price|average prices, please)."
      expensive:
        value: ({value}|{value}|{value}|upscale|high-end|pricey|fancy|luxury|upmarket|posh)
        sentence: "...\n(I|we) (want to splash out|feel like splurging|want the top price range)."

  food:
    slot: food|cuisines?|food type
    say:
      value: ({value}|{title})
      noun: (food|cuisine|cuisine|type of food|kind of food)
      before: "{value}"
      after: (serving|that serves|that does|with|offering|specialising in|for) {value} (food|food|cuisine|dishes|cooking|)
      named: ({value}|{value} food|{value}|{value} cuisine|a/an {value} place)
      short: <named>
      sentence: |
        ...
        (I'm|we're) (in the mood for|craving|hungry for|keen on|dying for) <named>.
        (I|we) (fancy|feel like|want to eat|would love some) {value}(| food| tonight).
        it should serve {value} food.
      ask: "...\nwhat (would you like|do you want|are you in the mood) to eat?"
      dontcare: "...\n(I'll|we'll|we) eat anything."
      negate: |
        ...
        (I|we|<person>) (hate|can't stand|can't eat|had enough of|got sick of|never liked) {value}(| food).
        (no|no more|nothing) {value}<please>.
      aside: |
        (I|we|<person>) (had|cooked|ordered|tried making) {value} (food|) (yesterday|last night|<past>).
        <person> (is writing a book on|teaches|grew up on|took a class in) {value} (cooking|food).

  type:
    slot: type|category|kind|genre
    say:
      noun: (type|type of <thing>|kind of <thing>|category)
      head: "{value}"
      after: (of the {value} type|in the {value} category|that is a/an {value})
      fact: (of the {value} type|in the {value} category)
      named: (a/an {value}|a/an {value}|the {value} type)
      short: ({value}|a/an {value})
      sentence: "...\n(it should be|it has to be|I want it to be) a/an {value}."
    values:
      guest ?house: {value: (guest house|guesthouse)}

  stars:
    slot: stars?|star rating|rating
    kinds: [integer]
    say:
      noun: (star rating|rating|number of stars|stars)
      before: "{value}(-| )star"
      after: (with {value} stars|rated {value} stars|with a/an {value}(-| )star rating|that has {value} stars)
      named: "{value} (stars|star)"
      short: ({value}|<named>)
      sentence: "...\nit (should|must|needs to) (have|be|be rated) {value} stars."
      ask: "...\nhow many stars(| should it have| would you like)?"
      aside: (I|<person>) gave (that film|the book|my dentist|the app) {value} stars <past>.

  people:
    slot: (book |num |number of |total )?(people|persons|guests|adults|passengers|travell?ers|tickets|seats)|(party|group) size
    kinds: [integer]
    required: true
    booking: true
    say:
      noun: (number of people|party size|group size|head count)
      named: "{value} (people|people|people|adults|persons|of us|<heads>)"
      after: (for <named>|for <named>|for a (party|group) of {value}|for {value} <heads>)
      terse: ", <named>"
      fact: for {value} (people|<heads>)
      short: ({value}|{value}|<named>|for {value})
      sentence: |
        (there will be|there are|there'll be|it's|it will be) {value} (of us|people|in our party|in the group|in total).
        (we are|we're|we'll be) (a (party|group|family) of|) {value}(| altogether| in all).
        (it's for|I'm booking for|book for|make it for|I need it for) <named>.
        <named>( are coming| will be going|, including me|).
        the <noun> is {value}.
      ask: |
        (for how many people|how many people|how many <heads>|how many of you are there|how many in your party)?
        how many (people|<heads>) (will there be|are coming|is it for|should I book for)?
      refer: for the same (number of people|group|party|people) as (the|my|at the) {other}
      refer_briefly: for the same (number of people|group of people|group|party|people)
      aside: |
        (only|about|) {value} people (came to my talk|work in my office|were in the queue|replied to my email).
        <person> has {value} (children|cats|bicycles|grandchildren).
        (a/an <stuff>|my <stuff>) (has|needs|comes with) {value} (parts|screws|batteries|coats of paint).
    values:
      "1":
        named: ({value} person|{value} person|{value} adult|just me|just myself)
        after: for <named>
        fact: for {value} person
        sentence: (it's just me|I'm on my own|I'll be alone|it's for <named>|only {value} person|I'm going by myself).
        aside: (only|just) {value} person (came to my talk|replied to my email).
      "2":
        named: "...\n{value} (people|people|adults|of us)\n{value} (people|<heads>)\n(me and my (wife|husband|partner|friend)|the two of us)"

  nights:
    slot: (book |num |number of )?(stay|nights|days)|length of stay
    kinds: [integer]
    required: true
    booking: true
    say:
      noun: (number of nights|length of stay|length of the stay)
      named: "{value} (nights|nights|nights|days)"
      after: (for <named>|for <named>|for a/an {value}(-| )night stay|staying <named>)
      short: ({value}|<named>|for <named>)
      terse: ", <named>"
      sentence: |
        (I'll be|we'll be|we're|I'm) (staying|there|in town|stopping) (for|) <named>.
        (I need it|we want it|it's|book it) for <named>.
        <like> <named>.
        the <noun> is <named>.
      ask: (how many nights|for how many nights|how long|how many days)(| will you stay| are you staying| do you need it)?
      aside: (I barely slept|it rained|<person> was ill|our power was out) for <named> <past>.
    values:
      "1": {named: "({value} night|{value} night|a single night|just {value} night)"}

  day:
    slot: (book |travel |departure |check ?in |show |start |appointment )?(day|date)( of \w+)?
    booking: true
    say:
      value: ({value}|{title}|{title})
      noun: (day|day|date)
      terse: ", {value}"
      after: (on|on|on|for) {value}
      named: "{value}"
      short: ({value}|{value}|on {value})
      sentence: |
        ...
        (it's|it will be|that's|I need it|we're going|we'll be there|I'm coming|this is) (on|for) {value}.
      ask: "...\n(what|which|on what|for which) day(| is it for| will that be| are you thinking of)?"
      negate: "...\n(any day|every day works) (but|except|other than|apart from) {value}.\nI'm (busy|away|not free) on {value}, so not then."
      refer: (on|for) the (same day as|day of) (the|my|our) {other}
      refer_briefly: (on|for) (the same|that same|that) day
      aside: |
        (I|<person>) (had a cold|saw the dentist|got caught in the rain|lost a wallet|worked late) last {value}.
        (<person>'s birthday|bin day|my yoga class|the quiz show|my deadline) (is|was) on {value}(.|, by the way.)
    values:
      (mon|tues|wednes|thurs|fri|satur|sun)day:
        after: "...\n(on|for) {value}\n(on|for) {value}\n(this|this coming|for this|for next) {value}"
      today|tonight|tomorrow|(this|next) .*:
        after: (for|) {value}
        short: "{value}"
        sentence: (it's|I need it) for {value}.
        aside: <person> (has an exam|starts a new job) {value}.

  time:
    slot: (book |booking |reservation |show |start |appointment )?time
    kinds: [time]
    booking: true
    say:
      noun: time
      after: (at|at|at|for|around|at about) {value}
      named: "{value}"
      short: ({value}|{value}|at {value}|around {value})
      sentence: "...\n(we'll be there|we'll come|I'd like it|book it|it should be|we want to start) at {value}."
      ask: "...\n(what time|at what time|for what time|when)(| would you like it| suits you| should I book it for)?"
      dontcare: "...\n(any time|whenever) (is fine|works|will do)."
      aside: &time_aside |
        (I woke up|the match started|<person> rang|the power went off|my meeting ended|I got home) at {value} (yesterday|<past>).
        (my favourite show is on|the post comes|I walk the dog|<person> has a nap) at {value} (every day|most days).
  leave:
    slot: (leave|leaving|depart|departure|pick ?up) ?(at|after|time)?
    kinds: [time]
    refers_to: []
    say:
      noun: (departure time|leaving time|time I leave)
      after: (leaving|departing|that leaves|that departs|to leave|setting off|going) (at|at|after|after|around|from) {value}
      fact: (leaving|departing) at {value}
      named: (leaving (at|after) {value}|a/an {value} departure|departing (at|after) {value})
      short: ({value}|{value}|at {value}|after {value}|any time after {value})
      sentence: |
        (I|we) (want to|need to|would like to|have to|plan to|can) (leave|depart|set off|go|head out|get going) (at|after|around) {value}.
        (I|we) can't (leave|go|get away) (until|before) {value}.
        it should (leave|depart|go) (at|after|no earlier than|some time after) {value}.
        the <noun> (is|should be) {value}.
      ask: |
        (what time|when) (would you like to|do you want to|will you|do you need to) (leave|depart|set off)?
        (what departure time|do you have a departure time in mind|leaving when)?
      dontcare: "...\n(I can leave|we can go) (any time|whenever).\nI don't (care|mind) when (I leave|it leaves)."
      aside: *time_aside
  arrive:
    slot: (arrive|arriving|arrival|drop ?off) ?(by|at|time)?
    kinds: [time]
    refers_to: [time]
    say:
      noun: (arrival time|time I arrive)
      after: (arriving|that arrives|to arrive|getting in|that gets there|getting me there) (by|by|by|before|at|no later than) {value}
      fact: (arriving|getting in) (at|by) {value}
      named: (arriving (by|at) {value}|a/an {value} arrival|getting (in|there) by {value})
      short: ({value}|{value}|by {value}|before {value}|no later than {value})
      sentence: |
        (I|we) (want to|need to|would like to|have to|must|should) (arrive|be there|get there|get in|make it there) (by|by|before|at) {value}.
        it (should|must|has to) (arrive|get in|get me there) (by|before|no later than) {value}.
        (get|have) (me|us) there by {value}.
        the <noun> (is|should be) {value}.
      ask: |
        (what time|when|by when) (would you like to|do you want to|do you need to|must you) (arrive|get there|be there)?
        (what arrival time|do you have an arrival time in mind|arriving by when)?
      dontcare: "...\nI don't (care|mind) when (I arrive|it gets in|we get there)."
      refer: (arriving|that arrives|getting there|to get there) (in time for|by the time of) (the|my|our) {other} (booking|reservation)
      refer_briefly: (arriving|that arrives|getting there|to get there) (in time for|by the time of) (the|my|our) (booking|reservation)
      aside: *time_aside

  origin:
    slot: (departure|origin|from|source|pick ?up)( city| station| location| airport| place| address)?
    required: true
    refers_to: [name]
    say:
      value: ({value}|{title}|{title})
      noun: (departure point|starting point|origin|place I leave from)
      after: (from|from|from|from|leaving from|departing from|out of|starting (at|in|from)|that leaves|departing) {value}
      fact: from {value}
      named: ((leaving|starting|departing|going|) from {value}|{value} as the <noun>)
      correct: |
        ...
        <rethink> (I'm leaving|we're starting|I'll be coming|it's|make it) from {value}(| instead| after all| now).
        <rethink> (I'm leaving|we're starting|it's) from {value}, not {old}.
        <rethink> <sentence>
      offer: (would you like to|do you want to|could you|what if you) (leave|start|go) from {value}?
      short: ({value}|{value}|from {value})
      sentence: |
        (I'm|we're|I'll be|I will be) (leaving|departing|coming|travelling|starting|setting off|going) from {value}.
        (I|we) (start|get on|board|set out|need picking up) (at|in|from) {value}.
        (it should|I want to|I need to) (leave|depart|go|start) from {value}.
        (pick me up|collect us) (at|from) {value}.
        {value} is (where I start|where we get on|my starting point|where I am now).
        the <noun> is {value}.
      ask: |
        where (are you|will you be) (leaving|departing|travelling|coming|starting) from?
        (from where|where from|what is your departure point|where does the journey start|where will you (get on|board))?
      route: |
        from {value} to {destination}
        (, |, |going |that runs ){value} to {destination}
        between {value} and {destination}
        that (starts|begins) (in|at) {value} and (ends|stops|finishes|terminates) (in|at) {destination}
        (ending|finishing) (in|at) {destination} and (starting|beginning) (in|at) {value}
      refer: (from|from|leaving|leaving from|picking me up at) (the|my|our) {other}
      refer_briefly: <refer>
      aside: &place_aside |
        (<person>|I) (was born near|used to work near|took photos of|wrote a story about|got lost near) {value}(.| <past>.)
        (I hear|they say|apparently) {value} (has changed a lot|was in the news|is pretty in spring).
  destination:
    slot: (destination|to|arrival|drop ?off)( city| station| location| airport| place| address)?
    required: true
    refers_to: [name]
    say:
      value: ({value}|{title}|{title})
      noun: (destination|destination|place I'm going)
      after: (to|to|to|to|going to|heading (to|for)|bound for|into|that goes to|arriving (in|at)|over to) {value}
      fact: to {value}
      named: ((going|heading|travelling|) to {value}|{value} as the <noun>)
      correct: |
        ...
        <rethink> (I'm going|we're heading|I need to get|it's|make it) to {value}(| instead| after all| now).
        <rethink> (I'm going|we're heading|it's) to {value}, not {old}.
        <rethink> <sentence>
      offer: (would you like to|do you want to|could you|what if you) (go|travel|head) to {value}?
      short: ({value}|{value}|to {value})
      sentence: |
        (I'm|we're|I'll be|I will be) (going|heading|travelling|headed|off|on my way) to {value}.
        (I|we) (need to|want to|have to) (get to|go to|reach|end up (in|at)|arrive (in|at)|get off at|be in) {value}.
        (take|get|bring) (me|us) to {value}.
        {value} is (where I'm going|my destination|where we get off|the final stop).
        the <noun> is {value}.
      ask: |
        where (are you|will you be) (going|heading|travelling to|headed)?
        (where to|to where|what is your destination|where would you like to go|where (do|will) you get off)?
      refer: (to|to|going to|back to|to get me to) (the|my|our) {other}
      refer_briefly: <refer>
      aside: *place_aside

domains:
  "":
    thing: (option|place|booking)
    need: (something|a booking|an option)
  hotels?( \d+)?|accommodation|lodging:
    thing: (hotel|hotel|hotel|place to stay|place to stay|room|hotel room)
    it: (hotel|hotel|hotel|room|accommodation)
    heads: (guests|people)
    need: |
      a/an <thing>
      a/an <thing>
      (somewhere to (stay|sleep|spend the night)|accommodation|lodging|a bed|a place to sleep)
  restaurants?( \d+)?|dining:
    thing: (restaurant|restaurant|restaurant|place to eat|place to dine|eatery|dinner spot)
    it: (restaurant|restaurant|restaurant|restaurant|dinner|table)
    heads: (diners|guests|people)
    need: |
      a/an <thing>
      a/an <thing>
      (somewhere to (eat|dine|have dinner|have lunch|get a bite)|a table|a table|dinner|a meal|a dinner reservation)
  trains?( \d+)?|rail:
    thing: train
    it: (train|train|train ride|train journey)
    heads: (tickets|tickets|seats|passengers)
    need: (a train|a train|a train|a train ride|train times|a rail connection|a seat on a train|train travel|a rail journey)
  taxis?( \d+)?|cabs?|ride ?sharing( \d+)?:
    thing: (taxi|taxi|cab)
    need: (a taxi|a taxi|a cab|a car|a ride|a lift|a driver)
  attractions?( \d+)?|sights?:
    thing: (attraction|attraction|place to visit|place to go|sight)
    it: attraction
    need: (a/an <thing>|a/an <thing>|something to (do|see)|places to go|somewhere to visit)
  flights?( \d+)?: {thing: flight, need: (a flight|a flight|a seat on a plane)}
  bus(es)?( \d+)?: {thing: (bus|coach)}
  movies?( \d+)?|films?: {thing: (movie|film)}
